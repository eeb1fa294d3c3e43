//! Passes an agent's events on one at a time, under the same governance as a whole reply.

use cardex_a2a::{Event, Events, Result, TaskState};
use futures_util::{StreamExt, stream};

use super::link::Link;

struct Flow {
    link: Link,
    /// `None` once the agent's stream has ended.
    events: Option<Events>,
    /// What inspection has let go.
    released: std::vec::IntoIter<Event>,
    is_first: bool,
}

impl Link {
    pub(super) fn relay(self, events: Events) -> Events {
        let flow = Box::new(Flow { link: self, events: Some(events), released: Default::default(), is_first: true });
        stream::try_unfold(flow, |mut flow| async { Ok(flow.next().await?.map(|event| (event, flow))) }).boxed()
    }
}

impl Flow {
    /// The rarer steps are boxed, since a waiting stream holds room for all that is not.
    async fn next(&mut self) -> Result<Option<Event>> {
        loop {
            if let Some(mut event) = self.released.next() {
                self.link.seal.iter().for_each(|seal| seal.close_event(&mut event));
                return Ok(Some(event));
            }
            let Some(events) = &mut self.events else { return Ok(None) };
            let arrived = events.next().await;
            self.released = Box::pin(self.admit(arrived)).await?.into_iter();
        }
    }

    async fn admit(&mut self, arrived: Option<Result<Event>>) -> Result<Vec<Event>> {
        if let Some(Ok(event)) = &arrived
            && std::mem::take(&mut self.is_first)
        {
            self.link.note_ids(event);
            self.link.passage.opened();
        }
        let passage = &mut self.link.passage;
        passage.confirm()?;
        let inspected = match arrived {
            Some(Ok(event)) => {
                // Many callers leave at this event, without reading on to the end.
                if event.state().is_some_and(TaskState::is_settled) {
                    passage.served();
                }
                passage.admission.inspect_event(event).await
            }
            Some(Err(error)) => return Err(passage.failed(error).await),
            None => {
                self.events = None;
                passage.served();
                passage.admission.flush().await
            }
        };
        passage.governed(inspected)
    }
}
