//! Keeps apart the documents of a folder whose names would give one id.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use cardex_catalog::slug;

/// The document's own name, then its file name, then that with ever more of its path.
pub fn candidates(own_name: Option<&str>, path: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(own_name.map(slug).filter(|name| !name.is_empty()));
    let mut tail = String::new();
    for part in path.with_extension("").iter().rev().filter(|part| *part != ".well-known") {
        tail = slug(&format!("{} {tail}", part.to_string_lossy()));
        names.push(tail.clone());
    }
    names.push(slug(&path.to_string_lossy()));
    names.retain(|name| !name.is_empty());
    names
}

/// For each document, the first of its names that no different document takes.
pub fn choose(names: &[Vec<String>], contents: &[&[u8]]) -> Vec<usize> {
    let mut chosen = vec![0; names.len()];
    loop {
        let mut takers = HashMap::<_, Vec<usize>>::new();
        for (document, choice) in chosen.iter().enumerate() {
            takers.entry(names[document].get(*choice)).or_default().push(document);
        }
        let mut moved = false;
        for sharing in takers.values().filter(|sharing| sharing.len() > 1) {
            if sharing.iter().map(|document| contents[*document]).collect::<HashSet<_>>().len() == 1 {
                continue;
            }
            for &document in sharing {
                let has_another = chosen[document] + 1 < names[document].len();
                chosen[document] += usize::from(has_another);
                moved |= has_another;
            }
        }
        if !moved {
            return chosen;
        }
    }
}
