//! Plans, ways and collision avoidance.
