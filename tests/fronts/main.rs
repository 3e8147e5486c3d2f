//! The product as its users meet it: files, the shell and C. R's tests are in its package.

mod c;
mod files;
mod reference;
mod shell;
mod support;
