//! The documents that hold one term, in under two bytes each.

/// For each document, a varint of the step from the last one, whose lowest bit says that a byte of frequency follows.
#[derive(Default)]
pub(super) struct Postings {
    bytes: Vec<u8>,
    last: u32,
}

impl Postings {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Slots must rise.
    pub fn push(&mut self, slot: u32, frequency: u8) {
        // Doubling would leave a third of the whole index unused.
        if self.bytes.capacity() - self.bytes.len() < 2 {
            self.bytes.reserve_exact(8 + self.bytes.len() / 4);
        }
        let mut value = (slot - self.last) << 1 | u32::from(frequency > 1);
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8);
        self.bytes.extend((frequency > 1).then_some(frequency));
        self.last = slot;
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, u8)> {
        let (mut bytes, mut slot) = (self.bytes.iter().copied(), 0);
        std::iter::from_fn(move || {
            let mut byte = bytes.next()?;
            let (mut value, mut shift) = (u32::from(byte & 0x7f), 0);
            while byte >= 0x80 {
                (byte, shift) = (bytes.next()?, shift + 7);
                value |= u32::from(byte & 0x7f) << shift;
            }
            slot += value >> 1;
            Some((slot, if value & 1 == 1 { bytes.next()? } else { 1 }))
        })
    }
}
