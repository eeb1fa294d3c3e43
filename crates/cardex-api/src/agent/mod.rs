//! The registry as an A2A agent.

mod card;

use crate::Settings;
use crate::http::{Access, Routes, reply};

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    if !settings.agent.enabled {
        return;
    }
    let mut face = routes.face("", reply::problem);
    for file in ["agent-card.json", "agent.json"] {
        face.get(&format!("/.well-known/{file}"), Access::Open, card::for_a2a_clients);
        face.get(&format!("/apis/registry/v3/well-known/{file}"), Access::Open, card::for_apicurio_clients);
    }
}
