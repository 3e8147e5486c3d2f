//! The glue between R and the library. It converts values, and holds no statistics.

mod boundary;
mod inputs;
mod locus;
mod series;
mod simulate;
mod source;

use extendr_api::prelude::*;

extendr_module! {
    mod cluesr;
    use inputs;
    use locus;
    use series;
    use simulate;
    use source;
}
