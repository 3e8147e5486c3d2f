//! The product as its users meet it: files, the shell and C. R's tests are in its package.

mod c;
mod dating;
mod files;
mod genotypes;
mod limits;
mod outputs;
mod reference;
mod results;
mod saved;
mod scan;
mod series;
mod shell;
mod support;
mod trees;
