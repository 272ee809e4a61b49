//! Prometheus metrics. No label holds anything that a caller chose, so their number is bounded.

use std::borrow::Cow;

use http::StatusCode;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::call::pipeline::Engine;

pub(super) const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Label<T> = (&'static str, T);

pub(super) struct Metrics {
    registry: Registry,
    responses: Family<[Label<u16>; 1], Counter>,
    in_flight: Gauge,
    sessions: Gauge,
}

impl Metrics {
    pub fn observing(engine: &Engine) -> Self {
        let calls = Family::<[Label<Cow<str>>; 6], Counter>::default();
        let responses = Family::default();
        let (in_flight, sessions) = <(Gauge, Gauge)>::default();
        let durations = Family::<[Label<&str>; 1], Histogram>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.001, 2.0, 17))
        });
        let mut registry = Registry::with_prefix("toolfold");
        registry.register("calls", "Tool calls", calls.clone());
        let help = "Time to answer";
        registry.register_with_unit("call_duration", help, Unit::Seconds, durations.clone());
        registry.register("http_responses", "Responses of /mcp", responses.clone());
        registry.register("requests_in_flight", "Requests being worked on", in_flight.clone());
        registry.register("sessions", "Open sessions", sessions.clone());

        engine.observe(move |record| {
            let effect = record.effect.map_or("", |effect| effect.as_str());
            durations.get_or_create(&[("effect", effect)]).observe(record.duration.as_secs_f64());
            let labels = [
                ("effect", effect.into()),
                ("tool", record.tool.clone().into()),
                ("action", record.action.clone().unwrap_or_default().into()),
                ("decision", record.decision.into()),
                ("outcome", record.outcome.into()),
                ("replayed", if record.replayed { "true" } else { "false" }.into()),
            ];
            calls.get_or_create(&labels).inc();
        });
        Self { registry, responses, in_flight, sessions }
    }

    pub fn count_response(&self, status: StatusCode) {
        self.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    pub fn render(&self, in_flight: usize, sessions: usize) -> String {
        self.in_flight.set(in_flight.try_into().unwrap_or(i64::MAX));
        self.sessions.set(sessions.try_into().unwrap_or(i64::MAX));
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }
}
