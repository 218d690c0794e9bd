//! Players: agents whose bodies the host moves, except while an object has them.

use serde::{Deserialize, Serialize};

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Player {
    /// Whether the host has let go of its body, which then walks by itself.
    pub is_released: bool,
    /// Whether its body has been handed over to an object.
    pub is_lent: bool,
    /// Whether what the host last asked for was refused, has failed or was cancelled.
    pub has_failed: bool,
}
