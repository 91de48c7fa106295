//! Replays the fuzz targets' seeds, and every input that once broke one.

#[path = "../../../../fuzz/src/targets/mod.rs"]
mod targets;

use std::{fs, path::Path};

#[test]
fn every_seed_and_past_finding_passes() {
    let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/found");
    for target in targets::TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        seeds.iter().for_each(|seed| (target.run)(seed.as_bytes()));
        for file in fs::read_dir(found.join(target.name)).into_iter().flatten() {
            let path = file.unwrap().path();
            println!("{}", path.display());
            (target.run)(&fs::read(path).unwrap());
        }
    }
}
