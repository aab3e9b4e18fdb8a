//! Downloads the official Godot release and checks it against its published checksum.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use ureq::tls::TlsConfig;

const VERSION: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot-builds/releases/download";
const CHECKSUMS: &str = "SHA512-SUMS.txt";

pub struct Release {
    folder_url: String,
    archive: String,
    /// The program's path inside the archive.
    program: String,
}

impl Release {
    pub fn for_host() -> Result<Self> {
        Self::new(RELEASES, std::env::consts::OS, std::env::consts::ARCH)
    }

    fn new(releases_url: &str, os: &str, arch: &str) -> Result<Self> {
        let platform = match (os, arch) {
            ("linux", "x86_64") => "linux.x86_64",
            ("linux", "aarch64") => "linux.arm64",
            ("windows", "x86_64") => "win64.exe",
            ("windows", "aarch64") => "windows_arm64.exe",
            ("macos", _) => "macos.universal",
            _ => bail!("there is no official Godot for {os} on {arch}"),
        };
        let name = format!("Godot_v{VERSION}_{platform}");
        let program = match os {
            "macos" => "Godot.app/Contents/MacOS/Godot".to_owned(),
            _ => name.clone(),
        };
        Ok(Self { folder_url: format!("{releases_url}/{VERSION}"), archive: format!("{name}.zip"), program })
    }

    /// Returns the program in `cache`, downloading it first if it is not there.
    pub fn fetch(&self, cache: &Path) -> Result<PathBuf> {
        let folder = cache.join(VERSION);
        let program = folder.join(&self.program);
        if program.exists() {
            return Ok(program);
        }
        let checksums = String::from_utf8(self.download(CHECKSUMS)?)?;
        let expected = checksums
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find_map(|(sum, name)| (name.trim() == self.archive).then_some(sum))
            .with_context(|| format!("{CHECKSUMS} does not list {}", self.archive))?;
        let archive = self.download(&self.archive)?;
        ensure!(
            sha512(&archive).eq_ignore_ascii_case(expected),
            "{} does not match its checksum, so it was thrown away; try again",
            self.archive
        );

        fs::create_dir_all(cache)?;
        let draft = tempfile::tempdir_in(cache)?;
        zip::ZipArchive::new(Cursor::new(archive))?.extract(draft.path())?;
        ensure!(draft.path().join(&self.program).exists(), "{} holds no {}", self.archive, self.program);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::rename(draft.path(), folder)?;
        Ok(program)
    }

    fn download(&self, file: &str) -> Result<Vec<u8>> {
        const PROGRESS_STEP: u64 = 1 << 20;
        let url = format!("{}/{file}", self.folder_url);
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which a public file does not need")]
        let crypto = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto.into()).build();
        let request = ureq::get(&url).config().tls_config(tls).timeout_global(Some(Duration::from_secs(3600))).build();
        let body = request.call().with_context(|| format!("cannot download {url}"))?.into_body();
        let total = body.content_length().map_or("?".to_owned(), |bytes| (bytes / PROGRESS_STEP).to_string());
        let mut reader = body.into_reader();
        let mut content = Vec::new();
        while reader.by_ref().take(PROGRESS_STEP).read_to_end(&mut content)? > 0 {
            eprint!("\rDownloading {file}: {} of {total} MiB", content.len() as u64 / PROGRESS_STEP);
        }
        eprintln!();
        Ok(content)
    }
}

fn sha512(content: &[u8]) -> String {
    Sha512::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::thread;

    use zip::write::SimpleFileOptions;

    use super::*;

    const PROGRAM: &str = "Godot_v4.6.3-stable_linux.x86_64";

    fn archive() -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(PROGRAM, SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        zip.write_all(b"the engine").unwrap();
        zip.finish().unwrap().into_inner()
    }

    /// Answers two requests on a loopback port, and then no more.
    fn serve(checksums: String, archive: Vec<u8>) -> Release {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().take(2).map(Result::unwrap) {
                let request: Vec<_> =
                    BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let body = match request[0].split(' ').nth(1).unwrap() {
                    "/4.6.3-stable/SHA512-SUMS.txt" => checksums.as_bytes(),
                    "/4.6.3-stable/Godot_v4.6.3-stable_linux.x86_64.zip" => &archive,
                    other => panic!("unexpected request for {other}"),
                };
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                    .unwrap();
                stream.write_all(body).unwrap();
            }
        });
        Release::new(&url, "linux", "x86_64").unwrap()
    }

    fn checksums() -> String {
        format!("00ff  Godot_v4.6.3-stable_win64.exe.zip\n{}  {PROGRAM}.zip\n", sha512(&archive()))
    }

    #[test]
    fn the_digest_matches_the_fips_180_example() {
        assert!(sha512(b"abc").starts_with("ddaf35a193617abacc417349ae204131"));
    }

    #[test]
    fn a_sound_download_is_unpacked_and_then_reused() {
        let cache = tempfile::tempdir().unwrap();
        let release = serve(checksums(), archive());
        let program = release.fetch(cache.path()).unwrap();
        assert_eq!(fs::read(&program).unwrap(), b"the engine");
        assert!(!cfg!(unix) || which::which(&program).is_ok(), "it is not executable");
        assert_eq!(release.fetch(cache.path()).unwrap(), program);
    }

    #[test]
    fn each_desktop_platform_has_its_official_godot() {
        for (os, arch, ending) in [
            ("linux", "aarch64", "linux.arm64"),
            ("windows", "x86_64", "win64.exe"),
            ("windows", "aarch64", "windows_arm64.exe"),
            ("macos", "aarch64", "macos.universal"),
        ] {
            assert_eq!(Release::new("", os, arch).unwrap().archive, format!("Godot_v4.6.3-stable_{ending}.zip"));
        }
    }

    #[test]
    fn nothing_depends_on_aws_lc() {
        assert!(!fs::read_to_string(crate::workspace::root().join("Cargo.lock")).unwrap().contains("aws-lc"));
    }

    #[test]
    fn an_https_address_gets_a_tls_handshake() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let release = Release::new(&format!("https://{}", listener.local_addr().unwrap()), "linux", "x86_64").unwrap();
        let server = thread::spawn(move || {
            let mut record_type = [0];
            listener.accept().unwrap().0.read_exact(&mut record_type).map(|()| record_type[0])
        });
        assert!(release.download(CHECKSUMS).is_err());
        assert_eq!(server.join().unwrap().unwrap(), 22, "a handshake record, by RFC 8446");
    }

    #[test]
    fn a_damaged_or_unlisted_download_leaves_nothing() {
        let mut damaged = archive();
        damaged[40] ^= 1;
        for (release, cause) in
            [(serve(checksums(), damaged), "does not match"), (serve(String::new(), archive()), "does not list")]
        {
            let cache = tempfile::tempdir().unwrap();
            assert!(release.fetch(cache.path()).unwrap_err().to_string().contains(cause));
            assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
        }
    }
}
