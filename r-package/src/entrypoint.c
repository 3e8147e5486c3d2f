// R looks for this symbol; calling into Rust from it keeps the linker from dropping the library.

void R_init_cluesr_extendr(void *dll);

void R_init_cluesr(void *dll) { R_init_cluesr_extendr(dll); }
