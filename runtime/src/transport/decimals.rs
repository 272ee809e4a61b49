//! Keeps the digits of a long decimal in a message, which the protocol's parser would round.

use std::borrow::Cow;
use std::io;

use bytes::Bytes;
use futures_util::stream::try_unfold;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

use crate::result::quote_long_decimals;

pub(super) fn kept_in(message: Bytes) -> Bytes {
    match str::from_utf8(&message).map(quote_long_decimals) {
        Ok(Cow::Owned(quoted)) => quoted.into(),
        _ => message,
    }
}

/// The same for a message on each line. One that is too long is passed on in pieces, to be refused.
pub(super) fn kept_in_lines(
    input: impl AsyncRead + Send + Unpin + 'static,
) -> impl AsyncRead + Send + Unpin + 'static {
    let lines = try_unfold(BufReader::new(input), |mut input| async move {
        let mut line = Vec::new();
        (&mut input).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await?;
        io::Result::Ok((!line.is_empty()).then(|| (kept_in(line.into()), input)))
    });
    StreamReader::new(Box::pin(lines))
}
