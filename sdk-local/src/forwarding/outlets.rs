//! One revision of an endpoint's destinations, ready to take captures.

use webhooks_cc::{
    Request,
    email::FieldReader,
    forwarding::{Parcel, SavedDestination},
    placeholders::EndpointLabel,
    rules::{Filter, Subject},
};

use super::Plan;
use crate::{
    endpoints::{Record, Settings},
    http::Outcome,
};

pub(crate) struct Outlets {
    label: EndpointLabel,
    pub(crate) include_extracts: bool,
    pub(crate) fields: FieldReader,
    enabled: Vec<(SavedDestination, Filter)>,
}

impl Outlets {
    pub(crate) fn of(settings: &Settings, endpoint: &Record) -> Outcome<Self> {
        let enabled = settings.destinations.0.iter().filter(|it| it.shown.enabled);
        Ok(Self {
            label: settings.label(endpoint),
            include_extracts: settings.shows_extracts(),
            fields: settings.field_reader()?,
            enabled: enabled.map(|it| (it.clone(), it.filter())).collect(),
        })
    }

    /// The destination, if it is there and enabled.
    pub(super) fn get(&self, id: &str) -> Option<&SavedDestination> {
        self.enabled.iter().map(|(destination, _)| destination).find(|it| it.shown.id == id)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.enabled.is_empty()
    }

    /// Reads a mail's named fields, which filters and templates may use.
    pub(super) fn wrap<'a>(
        &'a self,
        request: &'a mut Request,
        raw_query: Option<&'a str>,
    ) -> Parcel<'a> {
        if request.is_email() {
            request.email_fields = Some(self.fields.read(request));
        }
        let (endpoint, include_extracts) = (&self.label, self.include_extracts);
        Parcel { request, raw_query, endpoint, include_extracts }
    }

    /// A delivery to each destination that takes the capture.
    pub(crate) fn plan(&self, request: &mut Request) -> Vec<Plan> {
        if self.is_empty() {
            return Vec::new();
        }
        let parcel = self.wrap(request, None);
        let subject = Subject::of(parcel.request);
        (self.enabled.iter())
            .filter(|(it, filter)| it.takes_kind(parcel.request) && filter.passes(&subject))
            .map(|(destination, _)| Plan::new(destination, &parcel))
            .collect()
    }
}
