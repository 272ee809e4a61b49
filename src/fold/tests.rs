//! Folding, from a spec and a map as people write them.
