//! A direction, in one signed byte for each dimension.

/// Only its direction matters, so it needs no scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector(Box<[u8]>);

impl Vector {
    pub fn quantised(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        Self(values.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The cosine with other vectors, given as their bytes.
    pub(crate) fn cosines(&self) -> impl Fn(&[u8]) -> f32 {
        let own = dot(&self.0, &self.0);
        move |other| dot(&self.0, other) / (own * dot(other, other)).sqrt().max(1.0)
    }

    /// One bit for each dimension, which is set where `test` holds.
    pub(crate) fn bits(&self, test: impl Fn(i8) -> bool) -> impl Iterator<Item = u64> {
        let word =
            move |bytes: &[u8]| bytes.iter().fold(0, |word, byte| word << 1 | u64::from(test(byte.cast_signed())));
        self.0.chunks(64).map(word)
    }
}

fn dot(left: &[u8], right: &[u8]) -> f32 {
    let wide = |byte: &u8| i32::from(byte.cast_signed());
    left.iter().zip(right).map(|(left, right)| wide(left) * wide(right)).sum::<i32>() as f32
}
