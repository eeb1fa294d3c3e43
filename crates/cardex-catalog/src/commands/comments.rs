//! Comments on versions. Only its author or an admin changes one.

use crate::change::Change;
use crate::ids::quoted;
use crate::records::{Comment, Version};
use crate::*;

const CHARACTER_LIMIT: usize = 1024;
/// Comments are part of their version's record, which is written again with each of them.
const COMMENT_LIMIT: usize = 1000;

impl Catalog {
    pub async fn add_comment(&self, caller: &Caller, path: VersionPath, value: String) -> Result<Comment> {
        check(&value)?;
        self.write(caller, move |change| {
            let entry = change.writable_version(&path)?;
            if entry.version.comments.len() >= COMMENT_LIMIT {
                return Err(Error::new(
                    ErrorKind::LimitExceeded,
                    format!("a version has at most {COMMENT_LIMIT} comments"),
                ));
            }
            change.counters.comment_id += 1;
            let id = change.counters.comment_id.to_string().into();
            let comment = Comment { id, owner: change.caller.name.clone(), created_on: change.now, value };
            change.edit_comments("comment.create", entry, |comments| comments.push(comment.clone()));
            Ok(comment)
        })
        .await
    }

    /// `None` deletes the comment.
    pub async fn set_comment(
        &self,
        caller: &Caller,
        path: VersionPath,
        id: String,
        value: Option<String>,
    ) -> Result<()> {
        value.as_deref().map(check).transpose()?;
        self.write(caller, move |change| {
            let entry = change.writable_version(&path)?;
            let missing =
                || Error::not_found(Thing::Comment, format_args!("comment {} on {}", quoted(&id), entry.name()));
            let place = entry.version.comments.iter().position(|comment| comment.id == id).ok_or_else(missing)?;
            change.reader().require_owner(&entry.version.comments[place].owner, Resource::Artifact(&entry.scope))?;
            match value {
                Some(value) => change.edit_comments("comment.update", entry, |comments| comments[place].value = value),
                None => change.edit_comments("comment.delete", entry, |comments| drop(comments.remove(place))),
            }
            Ok(())
        })
        .await
    }
}

impl Change<'_> {
    /// A comment does not count as a modification of its version.
    fn edit_comments(&mut self, action: &'static str, entry: &VersionEntry, edit: impl FnOnce(&mut Vec<Comment>)) {
        let mut version = Version::clone(&entry.version);
        edit(&mut version.comments);
        self.put_version(version);
        self.log(action, entry.name());
    }
}

fn check(value: &str) -> Result<()> {
    if value.trim().is_empty() || value.chars().nth(CHARACTER_LIMIT).is_some() {
        return Err(Error::bad_request(format!("a comment takes 1 to {CHARACTER_LIMIT} characters")));
    }
    Ok(())
}
