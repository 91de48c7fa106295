//! Waiting for an account's captures: once, with a cursor, or as a stream.

use serde::Deserialize;
use webhooks_cc::{
    Matcher, NearMiss, Request, SubscribeOptions, Subscription, Timestamp, WaitOptions, Watch,
    WatchOptions, WebhooksCC,
};

use crate::{Callback, Handle, With, row::table};

/// The options of a wait. A host puts a built-in matcher in `match`, and a function in `predicate`.
pub(super) type Wait = With<WaitOptions, Predicate>;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Predicate {
    /// A further test of each capture that matches. Its failure ends the wait.
    pub(super) predicate: Option<Callback<Request, bool>>,
}

impl From<Wait> for WaitOptions {
    fn from(With(options, extra): Wait) -> Self {
        Self { predicate: extra.predicate.map(Into::into), ..options }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct SubscribeExtras {
    /// Gets the number of each attempt to reconnect.
    on_reconnect: Option<Callback<u32>>,
    /// The local time of the call. Set by a binding that returns before the subscription starts.
    called_at: Option<Timestamp>,
}

table! {
    classes {
        /// A cursor over one endpoint's captures. Each wait on it takes the next match.
        ///
        /// Captures that a wait passes over stay for later waits, and a failed wait takes nothing.
        "client.Watch" = Watch;

        /// An endpoint's captures as they arrive, each once.
        "client.Subscription" = Subscription;
    }
    types { NearMiss }
    operations {
        /// Returns the oldest capture that matches, as soon as it arrives.
        async fn "WebhooksCC.requests.waitFor"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: Wait,
        ) -> Request {
            this.requests().wait_for(&slug, options.into()).await
        }

        /// Returns the oldest `count` captures that match, oldest first.
        #[python_keywords = "count"]
        #[node_in_options = "count"]
        async fn "WebhooksCC.requests.waitForAll"(
            this: Handle<WebhooksCC>,
            slug: String,
            count: u32,
            options: Wait,
        ) -> Vec<Request> {
            this.requests().wait_for_all(&slug, count, options.into()).await
        }

        /// Opens a cursor from now on, or from `since`. Each wait on it gets the next match.
        async fn "WebhooksCC.requests.watch"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: WatchOptions,
        ) -> Handle<Watch> {
            this.requests().watch(&slug, options).await
        }

        /// The endpoint that it watches.
        get "Watch.slug"(this: Handle<Watch>) -> String {
            Ok(this.slug().into())
        }

        /// Takes the oldest capture that matches and that no earlier wait took.
        async fn "Watch.waitFor"(this: Handle<Watch>, options: Wait) -> Request {
            this.unless_inherited()?.wait_for(options.into()).await
        }

        /// Takes the oldest `count` captures that match and that no earlier wait took.
        #[python_keywords = "count"]
        #[node_in_options = "count"]
        async fn "Watch.waitForAll"(this: Handle<Watch>, count: u32, options: Wait) -> Vec<Request> {
            this.unless_inherited()?.wait_for_all(count, options.into()).await
        }

        /// Iterates over every capture from now on, or from `since`, as it arrives.
        #[node_ends_on_abort = "true"]
        async fn "WebhooksCC.requests.subscribe"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: With<SubscribeOptions, SubscribeExtras>,
        ) -> Handle<Subscription> {
            let With(options, SubscribeExtras { on_reconnect, called_at }) = options;
            let on_reconnect = on_reconnect.map(Into::into);
            let options = SubscribeOptions { on_reconnect, called_at, ..options };
            this.requests().subscribe(&slug, options).await
        }

        /// Returns the next capture, or nothing once the subscription has ended.
        async fn "Subscription.next"(this: Handle<Subscription>) -> Option<Request> {
            this.unless_inherited()?.next().await
        }

        /// Tells whether a capture passes a built-in matcher.
        #[internal = "true"]
        fn "waits.matches"(matcher: Matcher, request: Request) -> bool {
            Ok(matcher.matches(&request))
        }

        /// Says in words what a built-in matcher asks for.
        #[internal = "true"]
        fn "waits.describeMatcher"(matcher: Matcher) -> String {
            Ok(matcher.to_string())
        }

        /// Ends the subscription, and any call that is waiting on it.
        fn "Subscription.close"(this: Handle<Subscription>) -> () {
            if let Ok(subscription) = this.unless_inherited() {
                subscription.close();
            }
            Ok(())
        }
    }
}
