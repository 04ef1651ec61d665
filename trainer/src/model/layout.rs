//! The ways to lay a body out on a device. `export` says which models each holds, and what it costs.

/// How a model's body is stored and evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Trees as fixed-width nodes in a blob, and as branches in code.
    Fixed,
    /// Trees as bit-packed nodes.
    Packed,
    /// Trees of one shape, with shared cuts, nodes of one byte and leaves of four bits.
    Regular,
    /// A network.
    Network,
    /// A network whose hidden layer is a convolution.
    Convolution,
    /// No body.
    Empty,
    /// A linear model whose code has a statement for each weight. Its blob is that of [`Layout::Terms`].
    Sums,
    /// A linear model as a table of terms.
    Terms,
}
