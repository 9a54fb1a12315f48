//! `cargo xtask check-cluster`: the `multi_device` example runs unchanged on two PoCL-Remote servers.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use crate::{shell, tools};

/// A server takes three ports from its own on.
const PORTS: [u16; 2] = [11000, 11010];

#[derive(clap::Args)]
pub struct Options {
    /// PoCL's prefix, when this runs inside the network namespace
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

pub fn check(options: &Options) -> Result<()> {
    if let Some(pocl) = &options.inside {
        return run_on_two_servers(pocl);
    }
    // The client of PoCL 7.1 hangs when it connects.
    let pocl = tools::conda("remote", &["pocl=6.0", "pocl-remote=6.0"], "bin/pocld")?;
    shell::run(&mut example("build"))?;
    // The client corrupts its caller's stack if a reply overtakes the thread that sent the request.
    // Under the batch policy, the server that a request wakes does not take that thread's core.
    let mut isolated = Command::new("chrt");
    isolated.args(["--batch", "0"]);
    // One of a server's ports listens on every interface, so there must be none but loopback.
    isolated.args(["unshare", "--map-root-user", "--net"]).arg(env::current_exe()?);
    shell::run(isolated.args(["check-cluster", "--inside"]).arg(pocl))
}

fn example(verb: &str) -> Command {
    let mut cargo = shell::cargo();
    cargo.args([verb, "--quiet", "--package=cl-hl", "--example=multi_device"]);
    cargo
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn run_on_two_servers(pocl: &Path) -> Result<()> {
    shell::run(Command::new("ip").args(["link", "set", "lo", "up"]))?;
    let vendors = pocl.join("etc/OpenCL/vendors");
    let mut client = example("run");
    client.arg("--offline").env("OCL_ICD_VENDORS", &vendors).env("POCL_DEVICES", "remote remote");
    let mut servers = Vec::new();
    for (index, port) in PORTS.into_iter().enumerate() {
        let mut server = Command::new(pocl.join("bin/pocld"));
        server.args(["-a", "127.0.0.1", "-p", &port.to_string()]).stdout(Stdio::null());
        server.env("OCL_ICD_VENDORS", &vendors).env("POCL_DEVICES", "cpu");
        servers.push(Server(server.spawn().context("cannot start pocld")?));
        wait_until_listening(port)?;
        client.env(format!("POCL_REMOTE{index}_PARAMETERS"), format!("127.0.0.1:{port}/0"));
    }
    let (verdict, output) = shell::capture(client, Duration::from_secs(120))?;
    print!("{output}");
    verdict?;
    ensure!(output.contains("device 1,"), "the job was not split over both servers");
    Ok(())
}

/// Connecting to find out would start a session.
fn wait_until_listening(first_port: u16) -> Result<()> {
    let began = Instant::now();
    for port in [first_port, first_port + 1] {
        while !fs::read_to_string("/proc/net/tcp")?.contains(&format!(":{port:04X} ")) {
            ensure!(began.elapsed() < Duration::from_secs(30), "pocld does not listen on {port}");
            thread::sleep(Duration::from_millis(50));
        }
    }
    Ok(())
}
