//! Lets a handler answer away from the request's thread, for replies that take time in step with the catalog.

use std::sync::Arc;

use cardex_catalog::{Caller, Error, Reader, Result, View};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::{Call, Response};
use crate::App;

/// Far fewer than there are blocking threads, since such an answer may itself wait for one.
static AT_ONCE: Semaphore = Semaphore::const_new(16);

/// What is needed of a request to read the catalog for it.
pub(crate) struct Detached {
    pub app: Arc<App>,
    pub base_url: String,
    view: Arc<View>,
    caller: Caller,
}

impl Detached {
    pub fn reader(&self) -> Reader<'_> {
        self.view.reader(&self.caller)
    }
}

impl Call<'_> {
    /// Runs `answer` here, or on a thread of its own if it is slow.
    pub async fn detach_if<F>(&self, is_slow: bool, answer: impl FnOnce(Detached) -> F) -> Result<Response>
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let (app, view, caller) = (self.app.clone(), self.view.clone(), self.caller.clone());
        let answer = answer(Detached { app, base_url: self.base_url(), view, caller });
        if !is_slow {
            return answer.await;
        }
        let turn = AT_ONCE.acquire().await.map_err(Error::internal)?;
        tokio::task::spawn_blocking(move || {
            let _turn = turn;
            Handle::current().block_on(answer)
        })
        .await?
    }
}
