//! Prints how a source or one of its entries is doing. Each printer gives whether all is well.

use anyhow::Result;
use cardex_runtime::sources::report::{Held, LastSync, OriginReport, SourceEntry, SourceReport, SyncState};

use crate::client::Connection;
use crate::output;

pub fn print_source(source: &SourceReport, connection: &Connection) -> Result<bool> {
    let SourceReport { id, terms, sync, held, entries, .. } = source;
    if connection.json {
        output::json(source)?;
    } else {
        let (kind, every) = (terms.kind.name(), terms.interval_seconds());
        output::line(format_args!("{id}: {kind} {}, into {}, every {every} s", terms.location, terms.group))?;
        print_sync(sync, held)?;
        let row = |one: &SourceEntry| [one.entry.clone(), output::word(one.standing), one.key.clone()];
        if !entries.is_empty() {
            output::table(["ENTRY", "STANDING", "ITEM"], entries.iter().map(row))?;
        }
    }
    Ok(is_well(sync))
}

pub fn print_origin(origin: &OriginReport, connection: &Connection) -> Result<bool> {
    let OriginReport { source, kind, location, address, standing, version, sync, held, .. } = origin;
    if connection.json {
        output::json(origin)?;
    } else {
        let place = address.as_deref().or(location.as_deref()).unwrap_or_default();
        output::line(format_args!("From {source}: {} {place}", kind.name()))?;
        output::line(format_args!("Version {version}: {}", output::word(standing)))?;
        print_sync(sync, held.as_slice())?;
    }
    Ok(is_well(sync))
}

fn print_sync(sync: &LastSync, held: &[Held]) -> Result<()> {
    output::line(format_args!(
        "State: {}; last synced: {}",
        sync.state.name(),
        sync.synced_on.as_deref().unwrap_or("never")
    ))?;
    sync.error.iter().try_for_each(|error| output::line(format_args!("Error: {error}")))?;
    for Held { key, cause, problems } in held {
        output::line(format_args!("Held back: {key}: {cause}"))?;
        problems.iter().try_for_each(|problem| output::line(format_args!("  {} {}", problem.path, problem.message)))?;
    }
    Ok(())
}

fn is_well(sync: &LastSync) -> bool {
    !matches!(sync.state, SyncState::Failing | SyncState::Held)
}
