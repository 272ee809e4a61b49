//! Progress notifications, for a request that brings a token.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

use crate::call::pipeline::Progress;

/// A client that has stopped listening must not hold up a job.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) fn of(context: &RequestContext<RoleServer>) -> Progress {
    let Some(token) = context.meta.get_progress_token() else { return Progress::default() };
    let (peer, steps) = (context.peer.clone(), AtomicU32::new(1));
    Progress::to(move |message| {
        let step = steps.fetch_add(1, Ordering::Relaxed);
        let mut notification = ProgressNotificationParam::new(token.clone(), step.into());
        notification.message = Some(message);
        let peer = peer.clone();
        Box::pin(async move {
            let _ = tokio::time::timeout(PATIENCE, peer.notify_progress(notification)).await;
        })
    })
}
