//! Records that need no index beyond their key. A new kind is one line in the list below.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Number;
use crate::Binding;
use crate::access::{ApiKey, RoleMapping, SealKey, TeamGrants, UserGrants};
use crate::archive::Download;
use crate::changes::Webhook;
use crate::governance::{Control, SigningKeys};
use crate::rules::Rules;
use crate::settings::Overrides;
use crate::sources::{ItemPointer, Source, SourceItem};
use crate::trust::{Requirements, Signer};

pub(crate) type Table<T> = imbl::OrdMap<String, Arc<T>>;

/// The key in a table that has one row at most.
pub(crate) const SINGLE_ROW: &str = "";

pub(crate) trait Row: Sized {
    fn table(tables: &Tables) -> &Table<Self>;
    fn edit(key: String, row: Option<Self>) -> TableEdit;
}

macro_rules! tables {
    ($($field:ident: $row:ident,)*) => {
        #[derive(Clone, Default)]
        pub(crate) struct Tables {
            $($field: Table<$row>,)*
        }

        pub(crate) enum TableEdit {
            $($row(String, Option<Arc<$row>>),)*
        }

        $(impl Row for $row {
            fn table(tables: &Tables) -> &Table<Self> {
                &tables.$field
            }

            fn edit(key: String, row: Option<Self>) -> TableEdit {
                TableEdit::$row(key, row.map(Arc::new))
            }
        })*

        impl Tables {
            /// The table, key and stored form of each row that an export carries.
            pub fn exported(&self) -> Vec<(&'static str, &str, String)> {
                let mut rows = Vec::new();
                $(for (key, row) in self.$field.iter().filter(|_| is_exported(stringify!($field))) {
                    rows.extend(super::edit::encode(&Some(row.clone())).map(|body| (stringify!($field), &**key, body)));
                })*
                rows
            }

            pub fn apply(&mut self, edit: TableEdit) {
                match edit {
                    $(TableEdit::$row(key, Some(row)) => drop(self.$field.insert(key, row)),
                    TableEdit::$row(key, None) => drop(self.$field.remove(&key)),)*
                }
            }
        }

        impl TableEdit {
            /// The kind, key and body to store.
            pub fn encode(&self) -> (&'static str, String, Option<String>) {
                match self {
                    $(Self::$row(key, row) => (stringify!($field), key.clone(), super::edit::encode(row)),)*
                }
            }

            pub fn decode(kind: &str, key: &str, body: Option<&str>) -> Result<Self, String> {
                match kind {
                    $(stringify!($field) => Ok(Self::$row(key.into(), super::edit::decode(body)?)),)*
                    _ => Err("this Cardex does not know that kind of record; a newer one wrote it".into()),
                }
            }
        }
    };
}

// A field's name is the kind under which its rows are stored, so it never changes.
tables! {
    counters: Counters,
    bindings: Binding,
    global_rules: GlobalRules,
    requirements: Requirements,
    signers: Signer,
    webhooks: Webhook,
    sources: Source,
    source_items: SourceItem,
    source_item_pointers: ItemPointer,
    keys: ApiKey,
    role_mappings: RoleMapping,
    user_grants: UserGrants,
    team_grants: TeamGrants,
    overrides: Overrides,
    downloads: Download,
    seal_key: SealKey,
    controls: Control,
    signing_keys: SigningKeys,
}

/// Every table goes into an export, but for those that hold credentials or that Apicurio's own entries cover.
pub(crate) fn is_exported(table: &str) -> bool {
    !["keys", "seal_key", "signing_keys", "downloads", "counters", "global_rules"].contains(&table)
}

/// The last number or id of each kind that was given out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Counters {
    pub group: Number,
    pub artifact: Number,
    pub version: Number,
    pub global_id: i64,
    pub content_id: i64,
    pub comment_id: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GlobalRules(pub Rules);
