//! PC2, MDD and sequences of meshes.

use tautcloth::{Animation, Mesh, Result, Vec3};

use crate::common::*;
use crate::{Folder, pc2};

/// A square that is at the height `k²` in frame `k`.
fn frames() -> Result<(Mesh, Vec<Vec<Vec3>>)> {
    let square = Mesh::grid([2, 2], [1.0, 1.0])?;
    let frame =
        |k: i32| square.positions().iter().map(|at| at + f64::from(k * k) * Vec3::z()).collect();
    Ok((square.clone(), (0..4).map(frame).collect()))
}

fn mdd(frames: &[Vec<Vec3>], times: [f32; 4]) -> Vec<u8> {
    let numbers = times.into_iter().chain(frames.iter().flatten().flatten().map(|&it| it as f32));
    [4, 4].into_iter().chain(numbers.map(f32::to_bits)).flat_map(u32::to_be_bytes).collect()
}

#[test]
fn each_format_plays_at_its_own_rate_and_then_stands() -> Result<()> {
    let (folder, (square, frames)) = (Folder::new(), frames()?);
    for (number, frame) in (8..).zip(&frames) {
        square.with_positions(frame)?.save_obj(folder.path(&format!("pose_{number}.obj")))?;
    }
    let animations = [
        Animation::load(folder.write("a.pc2", pc2(&frames, 1.0)))?.frame_rate(4.0)?,
        Animation::load(folder.write("b.PC2", pc2(&frames, 6.0)))?,
        Animation::load(folder.write("a.mdd", mdd(&frames, [1.0, 1.25, 1.5, 1.75])))?,
        Animation::load(folder.write("b.mdd", mdd(&frames, [0.0; 4])))?.frame_rate(4.0)?,
        Animation::load(folder.path("pose_*.obj"))?.frame_rate(4.0)?,
    ];
    for animation in animations {
        assert_close(animation.duration(), 0.75, 1e-15);
        for (time, height) in [(-1.0, 0.0), (0.25, 1.0), (0.375, 2.5), (0.75, 9.0), (5.0, 9.0)] {
            assert_near(animation.positions_at(time)?[3], [1.0, 1.0, height], 1e-12);
        }
    }
    Ok(())
}

#[test]
fn a_fault_is_named_by_its_frame() -> Result<()> {
    let (folder, (square, mut frames)) = (Folder::new(), frames()?);
    let (whole, load) =
        (pc2(&frames, 1.0), |name, bytes: &[u8]| Animation::load(folder.write(name, bytes)));
    assert_refused(load("a.pc2", &whole[..150]), &["frame 2 of 4", "cut short"]);
    assert_refused(load("a.pc2", &whole[..20]), &["header"]);
    assert_refused(load("a.mdd", &whole), &["limits"]);
    assert_refused(load("a.abc", &whole), &["\"abc\"", "pc2"]);
    let animation = load("a.pc2", &whole)?;
    assert_refused(animation.require_fit(&Mesh::grid([3, 2], [1.0; 2])?), &["4 vertices", "has 6"]);
    assert_refused(animation.require_fit(&square.transformed(|at| 100.0 * at)?), &["one unit"]);
    assert_refused(animation.frame_rate(0.0), &["frame rate is 0"]);
    frames[3][1].x = f64::NAN;
    assert_refused(load("a.pc2", &pc2(&frames, 1.0)), &["frame 3", "vertex 1"]);

    let sequence = || Animation::load(folder.path("*.obj"));
    assert_refused(sequence(), &["no file matches"]);
    ["1.obj", "2.obj", "4.obj"].iter().try_for_each(|name| square.save_obj(folder.path(name)))?;
    assert_refused(sequence(), &["frame 3 is missing"]);
    Mesh::grid([3, 2], [1.0; 2])?.save_obj(folder.path("3.obj"))?;
    assert_refused(sequence(), &["3.obj", "6 vertices"]);
    Ok(())
}
