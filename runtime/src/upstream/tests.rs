//! Tests against a loopback API.
