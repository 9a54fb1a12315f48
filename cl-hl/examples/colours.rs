//! Reduces a picture's colours with k-means, on arrays; with no input, those of a gradient.
#![forbid(unsafe_code)]

use cl_hl::array::{Array, Expr};

#[derive(clap::Parser)]
struct Options {
    input: Option<String>,
    #[arg(long, default_value = "colours.png")]
    output: String,
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=256))]
    colours: u16,
}

/// From each pixel to each colour, squared.
fn gaps<'a, 'c>(rgb: &'a Array<'c, f32>, means: &'a Array<'c, f32>) -> Expr<'a, 'c, f32> {
    (rgb.insert_axis(1) - means).pow2().sum_axis(2)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { input, output, colours } = clap::Parser::parse();
    let made = image::RgbaImage::from_fn(60, 40, |x, y| [4 * x as u8, 6 * y as u8, 99, 255].into());
    let read = |path| image::open(&path).map_err(|e| format!("cannot read {path}: {e}"));
    let png = input.map(read).transpose()?.map_or(made, |picture| picture.into_rgba8());
    let (queue, n, k) = (cl_hl::Context::shared()?.queue()?, png.len() / 4, colours.into());
    let mut all = Array::from_slice(&queue, [n, 4], &png)?;
    let (rgb, alpha) = (all.slice((.., ..3)).cast::<f32>().eval()?, all.slice((.., 3)));
    let seen = rgb.filter_axis(0, alpha.gt(0) | !alpha.any())?; // hidden pixels would waste colours

    // Each colour starts at the pixel that the earlier ones suit worst.
    let mut means = seen.slice(0).broadcast([k, 3]).eval()?;
    for i in 1..k {
        let worst = gaps(&seen, &means).min_axis(1).argmax().eval()?;
        means.slice_mut(i)?.assign(seen.take(0, &worst))?;
    }
    for _ in 0..20 {
        // Offsets, unlike colours, keep the sums small and leave an empty cluster where it is.
        let best = gaps(&seen, &means).argmin_axis(1).eval()?;
        let (mut sums, counts) = (means.zeros_like().eval()?, best.bincount(k).maximum(1));
        sums.scatter_add(0, &best, &seen - means.take(0, &best))?;
        means.update(|m| m + &sums / counts.cast::<f32>().insert_axis(1))?;
    }
    let means = means.round().eval()?;
    all.slice_mut((.., ..3))?.assign(means.take(0, gaps(&rgb, &means).argmin_axis(1)).cast())?;

    let (result, means) = (all.to_vec()?, means.cast::<u8>().to_vec()?);
    let gap = |a: &[u8], b: &[u8]| (0..3).map(|c| (a[c] as i32 - b[c] as i32).pow(2)).sum::<i32>();
    let nearest = |(old, new)| means.chunks(3).map(|c| gap(old, c)).min() == Some(gap(old, new));
    assert!(png.chunks(4).zip(result.chunks(4)).step_by(97).all(nearest), "not the nearest colour");
    image::save_buffer(&output, &result, png.width(), png.height(), image::ColorType::Rgba8)
        .map_err(|e| format!("cannot write {output}: {e}"))?;
    println!("reduced {n} pixels to at most {k} colours in {output}");
    Ok(())
}
