//! Exports traces over OTLP, as the standard `OTEL_*` variables say.

use anyhow::{Context, Result, ensure};
use opentelemetry::global;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;

/// Dropping it sends the spans that are still waiting.
pub struct Telemetry(SdkTracerProvider);

impl Telemetry {
    /// `None` unless an endpoint or the exporter is named. It must be called outside the async runtime.
    pub fn start() -> Result<Option<Self>> {
        let is_on = match variable("OTEL_TRACES_EXPORTER") {
            Some(exporters) => exporters.split(',').any(|exporter| exporter.trim() == "otlp"),
            None => for_traces("ENDPOINT").is_some(),
        };
        if !is_on || variable("OTEL_SDK_DISABLED").is_some_and(|disabled| disabled.eq_ignore_ascii_case("true")) {
            return Ok(None);
        }
        ensure!(
            for_traces("PROTOCOL").is_none_or(|protocol| protocol == "http/protobuf"),
            "traces are sent as http/protobuf only; set OTEL_EXPORTER_OTLP_PROTOCOL to that, and name the collector's HTTP port"
        );
        let exporter = SpanExporter::builder().with_http().build().context("the OTEL_* variables are unusable")?;
        let is_named = variable("OTEL_SERVICE_NAME").is_some()
            || variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|attributes| attributes.contains("service.name="));
        let resource = if is_named { Resource::builder() } else { Resource::builder().with_service_name("cardex") };
        let provider =
            SdkTracerProvider::builder().with_resource(resource.build()).with_batch_exporter(exporter).build();
        global::set_tracer_provider(provider.clone());
        global::set_text_map_propagator(TraceContextPropagator::new());
        cardex_api::trace_requests();
        Ok(Some(Self(provider)))
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown() {
            tracing::warn!(%error, "the last traces were not sent");
        }
    }
}

fn for_traces(setting: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{setting}")))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
