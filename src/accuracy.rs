//! How closely a likelihood is computed.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Accuracy {
    /// With the shortcuts that leave results within the stated tolerances.
    #[default]
    Default,
    /// With none of them. It is slow, and is the check on the default.
    Reference,
}
