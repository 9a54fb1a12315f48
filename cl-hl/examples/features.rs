//! Prints a Markdown table of what each device offers.

use cl_hl::{Device, Feature, Result};

fn row(title: &str, devices: &[Device], cell: impl Fn(&Device) -> Result<String>) -> Result<()> {
    let cells = devices.iter().map(cell).collect::<Result<Vec<_>>>()?;
    println!("| {title} | {} |", cells.join(" | "));
    Ok(())
}

fn main() -> Result<()> {
    let devices = Device::all()?;
    row("", &devices, |device| Ok(device.to_string()))?;
    row("---", &devices, |_| Ok("---".into()))?;
    row("driver", &devices, |device| {
        Ok(format!("{} {}", device.platform()?, device.driver_version()?))
    })?;
    row("OpenCL", &devices, |device| Ok(device.version().to_string()))?;
    for &feature in Feature::ALL {
        let answer =
            |device: &Device| Ok(if device.supports(feature)? { "yes" } else { "no" }.into());
        row(&format!("`{feature:?}`"), &devices, answer)?;
    }
    Ok(())
}
