//! Finding the way: shared ways to places, own paths to points, and where to aim next.

mod atlas;
mod channel;
mod funnel;
pub mod goal;
mod rivals;
pub mod route;
mod search;
mod shared;
mod shore;
mod window;

pub use atlas::Atlas;
