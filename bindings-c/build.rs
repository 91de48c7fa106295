//! Names the shared library, so that a program linked to it records no path of the build.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libwebhookscc.so"),
        Ok("macos") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libwebhookscc.dylib");
        }
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
