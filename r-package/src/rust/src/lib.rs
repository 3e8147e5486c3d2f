//! The glue between R and the library. It converts values, and holds no statistics.

mod boundary;
mod inputs;
mod locus;
mod series;
mod source;

use extendr_api::prelude::*;

extendr_module! {
    mod cluesr;
    use inputs;
    use locus;
    use series;
    use source;
}
