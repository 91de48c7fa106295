//! Reading an account's captures.

use webhooks_cc::{
    ClearRequestsOptions, ListRequestsOptions, PageOptions, Request, SearchOptions, StringMap,
    WebhooksCC,
    requests::{RequestIter, RequestPage},
};

use crate::{Handle, Verbatim, row::table};

table! {
    classes {
        /// An endpoint's captures, newest first, read a page at a time.
        "client.RequestIterator" = RequestIter;
    }
    operations {
        /// Lists an endpoint's newest captures, newest first.
        async fn "WebhooksCC.requests.list"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: ListRequestsOptions,
        ) -> Verbatim<Vec<Request>> {
            this.requests().list_unparsed(&slug, options).await
        }

        /// Reads one page of an endpoint's captures, newest first.
        async fn "WebhooksCC.requests.listPaginated"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: PageOptions,
        ) -> Verbatim<RequestPage> {
            this.requests().list_paginated_unparsed(&slug, options).await
        }

        /// Iterates over all of an endpoint's captures, newest first, without repeats.
        fn "WebhooksCC.requests.iterate"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: PageOptions,
        ) -> Handle<RequestIter> {
            this.requests().iter(&slug, options)
        }

        /// Returns the next capture, or nothing after the oldest.
        async fn "RequestIterator.next"(this: Handle<RequestIter>) -> Option<Request> {
            this.next().await
        }

        /// Reads one capture.
        async fn "WebhooksCC.requests.get"(this: Handle<WebhooksCC>, request_id: String) -> Request {
            this.requests().get(&request_id).await
        }

        /// Finds captures in any of the account's endpoints.
        #[node_result = "SearchResult[]"]
        async fn "WebhooksCC.requests.search"(
            this: Handle<WebhooksCC>,
            options: SearchOptions,
        ) -> Vec<Request> {
            this.requests().search(options).await
        }

        /// Counts the captures that a search would find.
        #[python_omit = "limit offset order"]
        async fn "WebhooksCC.requests.count"(this: Handle<WebhooksCC>, options: SearchOptions) -> u64 {
            this.requests().count(options).await
        }

        /// Deletes an endpoint's captures, or its older ones.
        async fn "WebhooksCC.requests.clear"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: ClearRequestsOptions,
        ) -> () {
            this.requests().clear(&slug, options).await
        }

        /// Tells whether a capture is a mail, even an old one that has no `kind`.
        #[internal = "true"]
        fn "requests.isEmail"(request: Request) -> bool {
            Ok(request.is_email())
        }

        /// A capture's headers for printing, with each credential hidden.
        #[internal = "true"]
        fn "requests.shownHeaders"(headers: StringMap) -> StringMap {
            Ok(Request { headers, ..Request::default() }.shown_headers())
        }
    }
}
