//! The syntax of the table. `docs/architecture.md` explains it with examples.

use crate::Operation;

/// The rows of one file of the table.
pub(crate) struct Area {
    pub(crate) operations: &'static [Operation],
    #[cfg(feature = "schema")]
    pub(crate) describe: fn(&mut crate::signature::Table),
}

/// Defines this file's `AREA`.
macro_rules! table {
    (
        $(classes {$(
            $(#[$class_key:ident = $class_value:literal])*
            $class_path:literal = $class:ty;
        )*})?
        $(types { $($extra:ty),* $(,)? })?
        operations {$(
            $(#[$key:ident = $value:literal])*
            $($kind:ident)+ $path:literal ($($name:ident: $type:ty),* $(,)?) -> $result:ty $body:block
        )*}
    ) => {
        $($(impl $crate::handle::Class for $class {
            const PATH: &str = $class_path;
        })*)?

        // Without the `schema` feature nothing else may name these, and their imports would warn.
        $($(const _: Option<$extra> = None;)*)?

        pub(super) const AREA: $crate::row::Area = $crate::row::Area {
            operations: &[$($crate::Operation {
                path: $path,
                body: $crate::row::body!([$($kind)+] $path ($($name: $type),*) -> $result $body),
            }),*],
            #[cfg(feature = "schema")]
            describe: |table| {
                $($(table.classes.push($crate::signature::ClassRow {
                    path: $class_path,
                    attributes: &[$((stringify!($class_key), $class_value)),*],
                });)*)?
                $($(table.output::<$extra>();)*)?
                $(
                    let row = $crate::signature::Row {
                        path: $path,
                        kind: stringify!($($kind)+),
                        attributes: &[$((stringify!($key), $value)),*],
                        parameters: vec![$((stringify!($name), table.input::<$type>())),*],
                        result: table.output::<$result>(),
                    };
                    table.rows.push(row);
                )*
            },
        };
    };
}

/// Wraps a row's body in the reading of its arguments and the writing of its result.
macro_rules! body {
    ([async fn] $($rest:tt)*) => { $crate::row::body!(Async $($rest)*) };
    ([eager fn] $($rest:tt)*) => { $crate::row::body!(Eager $($rest)*) };
    ($variant:ident $path:literal ($($name:ident: $type:ty),*) -> $result:ty $body:block) => {{
        async fn body($($name: $type),*) -> $crate::row::Outcome<$result> $body
        $crate::operation::Body::$variant(|input| Box::pin(async move {
            let work = $crate::row::apply!(body, $path, input, $($name),*);
            <$result as $crate::output::Returned>::output(work.await?)
        }))
    }};
    ([$kind:ident] $path:literal ($($name:ident: $type:ty),*) -> $result:ty $body:block) => {{
        fn body($($name: $type),*) -> $crate::row::Outcome<$result> $body
        $crate::operation::Body::Sync(|input| {
            let value = $crate::row::apply!(body, $path, input, $($name),*)?;
            <$result as $crate::output::Returned>::output(value)
        })
    }};
}

/// Calls `$function` with the named arguments from `$input`.
macro_rules! apply {
    ($function:ident, $path:literal, $input:ident,) => {{
        drop($input);
        $function()
    }};
    ($function:ident, $path:literal, $input:ident, $($name:ident),+) => {{
        let json = bytes::Bytes::from($input.json);
        let mut arguments = $crate::input::Arguments::new($path, $input.handles, &json)?;
        $function($($crate::input::Argument::take(&mut arguments, stringify!($name))?),+)
    }};
}

/// What the body of a row with the result `T` gives.
pub(crate) type Outcome<T> = webhooks_cc::Result<<T as crate::output::Returned>::Value>;

pub(crate) use {apply, body, table};
