//! The documents that hold one term: a list while they are few, and a table that is scored many at a time once they are many.

/// A list becomes a table when one slot in this many holds the term, and a list again at half of that.
const DENSE_FROM: u32 = 8;
/// Fewer holders than this are quick to score from a list.
const DENSE_HOLDERS: u32 = 128;

#[derive(Default)]
pub(super) struct Postings {
    /// A table has the frequency for each slot. A list has, for each holder, a varint of the step from the last one,
    /// whose lowest bit says that a byte of frequency follows.
    bytes: Vec<u8>,
    is_table: bool,
    holders: u32,
    last: u32,
}

impl Postings {
    pub fn is_empty(&self) -> bool {
        self.holders == 0
    }

    /// Slots must rise.
    pub fn push(&mut self, slot: u32, frequency: u8) {
        let sparsest = if self.is_table { 2 * DENSE_FROM } else { DENSE_FROM };
        let is_table = self.holders >= DENSE_HOLDERS && self.holders >= slot / sparsest;
        if is_table != self.is_table {
            let mut other = Self { is_table, ..Self::default() };
            self.for_each(|slot, frequency| other.append(slot, frequency));
            *self = other;
        }
        self.append(slot, frequency);
    }

    /// The frequency for each slot up to the last holder, if the holders are many.
    pub fn table(&self) -> Option<&[u8]> {
        self.is_table.then_some(&self.bytes)
    }

    /// Each holder's slot and frequency, in order.
    pub fn for_each(&self, mut each: impl FnMut(u32, u8)) {
        let (mut bytes, mut slot) = (self.bytes.iter().copied(), 0);
        if self.is_table {
            return (0..).zip(bytes).filter(|(_, frequency)| *frequency > 0).for_each(|(at, own)| each(at, own));
        }
        while let Some(mut byte) = bytes.next() {
            let (mut value, mut shift) = (u32::from(byte & 0x7f), 0);
            while byte >= 0x80 {
                (byte, shift) = (bytes.next().unwrap_or(0), shift + 7);
                value |= u32::from(byte & 0x7f) << shift;
            }
            slot += value >> 1;
            each(slot, if value & 1 == 1 { bytes.next().unwrap_or(1) } else { 1 });
        }
    }

    fn append(&mut self, slot: u32, frequency: u8) {
        let needed = if self.is_table { slot as usize + 1 - self.bytes.len() } else { 2 };
        // Doubling would leave a third of the whole index unused.
        if self.bytes.capacity() - self.bytes.len() < needed {
            self.bytes.reserve_exact(needed + 6 + self.bytes.len() / 4);
        }
        if self.is_table {
            self.bytes.resize(slot as usize, 0);
            self.bytes.push(frequency);
        } else {
            let mut value = (slot - self.last) << 1 | u32::from(frequency > 1);
            while value >= 0x80 {
                self.bytes.push(value as u8 | 0x80);
                value >>= 7;
            }
            self.bytes.push(value as u8);
            self.bytes.extend((frequency > 1).then_some(frequency));
        }
        (self.holders, self.last) = (self.holders + 1, slot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holders_survive_becoming_a_table_and_a_list_again() {
        let holders: Vec<_> = (0..500).chain([90_000, 90_001]).map(|slot| (slot, (slot % 3 + 1) as u8)).collect();
        let mut postings = Postings::default();
        for (place, (slot, frequency)) in holders.iter().enumerate() {
            postings.push(*slot, *frequency);
            assert_eq!(postings.table().is_some(), (DENSE_HOLDERS..500).contains(slot));
            let mut read = Vec::new();
            postings.for_each(|slot, frequency| read.push((slot, frequency)));
            assert_eq!(read, holders[..=place]);
        }
    }
}
