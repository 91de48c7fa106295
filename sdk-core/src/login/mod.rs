//! A person's own login on this machine, as `whk auth login` makes and keeps it.

mod device;
mod store;

pub use device::PendingLogin;
pub use store::{Login, LoginStore};
