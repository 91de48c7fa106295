use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use webhooks_cc::ErrorKind;
use webhooks_cc::pow::{self, ALGORITHM, Challenge, Kernel, check_challenge, is_solution};

fn challenge(text: &str, difficulty: u32, count: u32) -> Challenge {
    let algorithm = ALGORITHM.into();
    Challenge { challenge: text.into(), algorithm, difficulty, count, expires_at: None }
}

fn assert_solves(challenge: &Challenge, nonces: &[String]) {
    assert_eq!(nonces.len(), challenge.count as usize);
    for (index, nonce) in nonces.iter().enumerate() {
        assert!(nonce.len() <= 16 && nonce.parse::<u64>().is_ok(), "{nonce}");
        let digest = Sha256::digest(format!("{}.{index}.{nonce}", challenge.challenge));
        let first = u32::from_be_bytes(*digest.first_chunk().unwrap());
        assert!(first.leading_zeros() >= challenge.difficulty, "{challenge:?} {nonce}");
    }
}

/// `portable` is `sha2` tried on each nonce in turn, so agreeing with it means missing nothing.
async fn assert_kernels_agree(challenge: &Challenge) {
    let mut answers = Vec::new();
    for kernel in Kernel::available() {
        let nonces = pow::solve_with(challenge, kernel, NonZeroUsize::MIN).await.unwrap();
        assert_solves(challenge, &nonces);
        answers.push((kernel.name(), nonces));
    }
    let (name, expected) = answers.pop().unwrap();
    assert_eq!(name, "portable");
    for (name, nonces) in answers {
        assert_eq!(nonces, expected, "{name} on {challenge:?}");
    }
}

#[tokio::test]
async fn every_kernel_agrees_with_sha2_at_every_challenge_length() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..=512 {
        let text: String = (0..length).map(|_| random.alphanumeric()).collect();
        assert_kernels_agree(&challenge(&text, 6, 2)).await;
    }
}

#[tokio::test]
async fn kernels_agree_across_batches_and_two_digit_indexes() {
    assert_kernels_agree(&challenge("naïve ☃", 14, 3)).await;
    assert_kernels_agree(&challenge(&"x".repeat(45), 14, 3)).await;
    assert_kernels_agree(&challenge(&"x".repeat(49), 3, 64)).await;
}

#[tokio::test]
async fn any_number_of_threads_solves() {
    let challenge = challenge("threads", 15, 5);
    for threads in [2, 3, 64] {
        let threads = NonZeroUsize::new(threads).unwrap();
        let nonces = pow::solve_with(&challenge, Kernel::fastest(), threads).await.unwrap();
        assert_solves(&challenge, &nonces);
    }
}

#[test]
fn solves_the_default_size_without_a_runtime() {
    struct Unpark(std::thread::Thread);
    impl std::task::Wake for Unpark {
        fn wake(self: std::sync::Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = std::sync::Arc::new(Unpark(std::thread::current())).into();
    let challenge = challenge(&"c".repeat(200), 18, 32);
    let mut solving = std::pin::pin!(pow::solve(&challenge));
    loop {
        match solving.as_mut().poll(&mut std::task::Context::from_waker(&waker)) {
            std::task::Poll::Ready(nonces) => break assert_solves(&challenge, &nonces.unwrap()),
            std::task::Poll::Pending => std::thread::park(),
        }
    }
}

/// Runs again in a process of its own, where no other test starts threads or spends CPU time.
#[cfg(target_os = "linux")]
#[test]
fn dropping_the_future_stops_the_threads() {
    use futures_util::FutureExt;

    if std::env::var_os("WHK_TEST_ALONE").is_none() {
        let output = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "pow::dropping_the_future_stops_the_threads"])
            .env("WHK_TEST_ALONE", "1")
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    // The process's CPU time in ticks of 10 ms, which a busy machine does not inflate.
    let cpu_ticks = || {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
        fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    let (idle, hardest) = (threads(), challenge("cancelled", 20, 64));
    for kernel in Kernel::available() {
        let mut solving = Box::pin(pow::solve_with(&hardest, kernel, NonZeroUsize::MIN));
        assert!((&mut solving).now_or_never().is_none());
        assert_eq!(threads(), idle + 1);
        drop(solving);
        let dropped_at = cpu_ticks();
        while threads() > idle {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(cpu_ticks() - dropped_at <= 5, "{} kept working", kernel.name());
    }
}

#[tokio::test]
async fn refuses_what_a_server_must_not_ask() {
    let cases = [
        (json!({"algorithm": "scrypt"}), "scrypt"),
        (json!({"difficulty": 33}), "difficulty"),
        (json!({"difficulty": -1}), "difficulty"),
        (json!({"difficulty": 1.5}), "difficulty"),
        (json!({"difficulty": 4294967297u64}), "difficulty"),
        (json!({"count": 0}), "count"),
        (json!({"count": 65}), "count"),
        (json!({"count": -32}), "count"),
        (json!({"difficulty": 27}), "2^26"),
        (json!({"difficulty": 21, "count": 33}), "2^26"),
        (json!({"challenge": "c".repeat(4097)}), "4096 bytes"),
    ];
    for (changes, cause) in cases {
        let mut wire =
            json!({"challenge": "c", "algorithm": ALGORITHM, "difficulty": 1, "count": 1});
        wire.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let error = pow::solve(&serde_json::from_value(wire).unwrap()).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Pow);
        assert!(error.message().contains(cause) && error.hint().is_some(), "{changes}: {error}");
    }
    for (difficulty, count) in [(0, 1), (26, 1), (21, 32), (20, 64)] {
        check_challenge(&challenge("c", difficulty, count)).unwrap();
    }
}

#[test]
fn a_nonce_is_1_to_16_ascii_digits() {
    for nonce in ["0", "007", "9999999999999999"] {
        assert!(is_solution("c", 0, nonce, 0), "{nonce}");
    }
    for nonce in ["", "-1", "+1", "1 ", "1e3", "٣", "00000000000000000"] {
        assert!(!is_solution("c", 0, nonce, 0), "{nonce}");
    }
}

#[tokio::test]
async fn vectors() {
    let ours = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/vectors"));
    for folder in [ours].into_iter().chain(std::env::var_os("WHK_VECTORS_DIR").map(Into::into)) {
        let file: Value =
            serde_json::from_slice(&std::fs::read(folder.join("pow.json")).unwrap()).unwrap();
        let vectors = file["vectors"].as_array().unwrap();
        assert!(!vectors.is_empty());
        for vector in vectors {
            let text = vector["challenge"].as_str().unwrap();
            let [difficulty, count] =
                ["difficulty", "count"].map(|key| vector[key].as_u64().unwrap() as u32);
            for (index, nonce) in (0..).zip(vector["nonces"].as_array().unwrap()) {
                let smallest: u64 = nonce.as_str().unwrap().parse().unwrap();
                for tried in smallest.saturating_sub(50)..=smallest {
                    let solves = is_solution(text, index, &tried.to_string(), difficulty);
                    assert_eq!(solves, tried == smallest, "{text} {index} {tried}");
                }
            }
            let challenge = challenge(text, difficulty, count);
            assert_solves(&challenge, &pow::solve(&challenge).await.unwrap());
        }
    }
}
