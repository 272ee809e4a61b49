//! The `toolfold` command.

/// Reading a spec is mostly small allocations, at which system allocators are slow.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    toolfold::cli::main()
}
