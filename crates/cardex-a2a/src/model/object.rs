//! Declares objects and enums that read as ProtoJSON does, and keep the fields that they do not know.

/// `null` reads as the default, or as what follows `=`. A field is left out when the named test holds for it.
macro_rules! object {
    ($(#[$doc:meta])* $name:ident, without $skip:literal {
        $($(#[$field_doc:meta])* $field:ident: $type:ty $(= $null:expr)?,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($(#[$field_doc])* #[serde(skip_serializing_if = $skip)] pub $field: $type,)*
            /// The fields that A2A 1.0 does not define.
            #[serde(flatten)]
            pub unknown: crate::Object,
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Fields;

                impl<'de> serde::de::Visitor<'de> for Fields {
                    type Value = $name;

                    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                        formatter.write_str("an object")
                    }

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        let mut object = $name::default();
                        while let Some(key) = map.next_key::<compact_str::CompactString>()?.map(super::object::folded) {
                            $(if super::object::names(&key, stringify!($field)) {
                                object.$field = map.next_value::<Option<$type>>()?$(.or(Some($null)))?.unwrap_or_default();
                                continue;
                            })*
                            object.unknown.insert(key.into(), map.next_value()?);
                        }
                        Ok(object)
                    }
                }

                deserializer.deserialize_map(Fields)
            }
        }
    };
}

/// The variants are in the order of their numbers, by which they may be given too.
macro_rules! enumeration {
    ($name:ident { $($variant:ident = $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
        pub enum $name {
            #[default]
            $(#[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// As A2A 1.0 spells it.
            pub fn name(self) -> &'static str {
                [$($text,)*][self as usize]
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let given = serde_json::Value::deserialize(deserializer)?;
                let found = Self::ALL.iter().find(|known| given == known.name() || given == **known as u64);
                found.copied().ok_or_else(|| {
                    serde::de::Error::custom(format_args!("expected one of {}", [$($text,)*][1..].join(", ")))
                })
            }
        }
    };
}

/// Whether a key is some spelling of a field's name. Other readers take `task_id` or `TaskID` for `taskId`,
/// so neither may slip past a relay as an unknown field.
pub(crate) fn names(key: &str, field: &str) -> bool {
    let is_letter = |byte: &u8| *byte != b'_';
    key.bytes().filter(is_letter).map(|byte| byte.to_ascii_lowercase()).eq(field.bytes().filter(is_letter))
}

/// Go's reader takes the long s and the Kelvin sign in a key for `s` and `k`.
pub(super) fn folded(key: compact_str::CompactString) -> compact_str::CompactString {
    if key.is_ascii() { key } else { key.replace('\u{17f}', "s").replace('\u{212a}', "k").into() }
}

pub(super) fn defaults<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn nothing<T>(_: &T) -> bool {
    false
}
