"""The C library's jobs, through ctypes."""

from ctypes import CDLL, byref, c_char_p, c_size_t, c_void_p

from conftest import PROGRAM


def run_job(command, settings, tables=None):
    """Returns the job's summary. `tables` has a path for each table that is wanted."""
    library = CDLL(str(PROGRAM.with_name("libclues.so")))
    library.clues_error_message.restype = c_char_p

    def call(function, *arguments):
        arguments = [x.encode() if isinstance(x, str) else x for x in arguments]
        status = getattr(library, f"clues_{function}")(*arguments)
        assert status == 0, library.clues_error_message()

    job, table, summary = c_void_p(), c_void_p(), c_char_p()
    call("job_new", command, byref(job))
    for name, value in settings:
        call("job_set", job, name, value)
    call("job_run", job, c_size_t(1), None, None)
    for name, path in (tables or {}).items():
        call("job_get_table", job, name, byref(table))
        call("table_write", table, path)
        library.clues_table_free(table)
    call("job_get_summary", job, byref(summary))
    text = summary.value.decode()
    library.clues_job_free(job)
    return text
