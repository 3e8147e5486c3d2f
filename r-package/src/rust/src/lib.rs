//! The glue between R and the library. It converts values, and holds no statistics.

mod commands;
mod evidence;
mod job;
mod locus;
mod scan;
mod series;
mod values;

use extendr_api::prelude::*;

extendr_module! {
    mod cluesr;
    use commands;
    use evidence;
    use job;
    use locus;
    use scan;
    use series;
}
