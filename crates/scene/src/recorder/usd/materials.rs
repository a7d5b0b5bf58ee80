//! The groups and materials of a mesh: a GeomSubset for each, and a UsdPreviewSurface for each material.

use std::path::Path;

use tautcloth_mesh::{Material, Texture};

use super::{identifier, list};
use crate::SceneObject;
use crate::recorder::Look;
use crate::recorder::look::faces_by;
use crate::scene::Names;

/// The scope within a mesh that holds its materials.
const SCOPE: &str = "Materials";

/// The lines that go into the mesh at a `path`, in a layer that is written to a `folder`.
pub(super) fn prims(object: &SceneObject, look: &Look, path: &str, folder: &Path) -> Vec<String> {
    let (mut children, mut lines) = (Names::default(), Vec::new());
    children.unique(SCOPE);
    let groups = faces_by(object, |it| {
        [it.object.filter(|&name| it.group != Some(name)), it.group].into_iter().flatten()
    });
    for (name, faces) in groups {
        lines.extend(subset(&children.unique(&identifier(name)), name, &faces, None));
    }
    if look.materials.is_empty() {
        return lines;
    }
    let (mut names, mut scope) = (Names::default(), Vec::new());
    for (material, faces) in
        look.materials.iter().zip(faces_by(object, |it| it.material).into_values())
    {
        let name = names.unique(&identifier(&material.name));
        let path = format!("{path}/{SCOPE}/{name}");
        lines.extend(subset(&children.unique(&name), &material.name, &faces, Some(&path)));
        scope.extend(block(
            format!("def Material \"{name}\" (displayName = {})", quoted(&material.name)),
            shaders(material, &path, folder),
        ));
    }
    lines.push("uniform token subsetFamily:materialBind:familyType = \"nonOverlapping\"".into());
    lines.extend(block(format!("def Scope \"{SCOPE}\""), scope));
    lines
}

fn subset(prim: &str, name: &str, faces: &[usize], material: Option<&str>) -> Vec<String> {
    let schemas = material.map_or("", |_| "; prepend apiSchemas = [\"MaterialBindingAPI\"]");
    let mut lines = vec![
        "uniform token elementType = \"face\"".into(),
        format!("uniform token familyName = \"{}\"", material.map_or("group", |_| "materialBind")),
        format!("int[] indices = {}", list(faces)),
    ];
    lines.extend(material.map(|path| format!("rel material:binding = <{path}>")));
    block(format!("def GeomSubset \"{prim}\" (displayName = {}{schemas})", quoted(name)), lines)
}

fn shaders(material: &Material, path: &str, folder: &Path) -> Vec<String> {
    let Material { colour: [red, green, blue], opacity, roughness, metallic, .. } = material;
    let shader = |name: &str, id: &str, mut lines: Vec<String>| {
        lines.insert(0, format!("uniform token info:id = \"{id}\""));
        block(format!("def Shader \"{name}\""), lines)
    };
    let mut surface = vec![
        format!("color3f inputs:diffuseColor = ({red:?}, {green:?}, {blue:?})"),
        format!("float inputs:opacity = {opacity:?}"),
        format!("float inputs:roughness = {roughness:?}"),
        format!("float inputs:metallic = {metallic:?}"),
        "token outputs:surface".into(),
    ];
    let mut lines =
        vec![format!("token outputs:surface.connect = <{path}/Surface.outputs:surface>")];
    if let Some(texture @ Texture { scale: [su, sv], offset: [ou, ov], .. }) = &material.texture
        && let Some(file) = texture.name_from(folder)
    {
        surface.push(format!("color3f inputs:diffuseColor.connect = <{path}/Texture.outputs:rgb>"));
        let reader = vec!["string inputs:varname = \"st\"".into(), "float2 outputs:result".into()];
        lines.extend(shader("Coordinates", "UsdPrimvarReader_float2", reader));
        let tiling = vec![
            format!("float2 inputs:in.connect = <{path}/Coordinates.outputs:result>"),
            format!("float2 inputs:scale = ({su:?}, {sv:?})"),
            format!("float2 inputs:translation = ({ou:?}, {ov:?})"),
            "float2 outputs:result".into(),
        ];
        lines.extend(shader("Tiling", "UsdTransform2d", tiling));
        let texture = vec![
            format!("asset inputs:file = @@@./{}@@@", file.replace("@@@", "\\@@@")),
            format!("float2 inputs:st.connect = <{path}/Tiling.outputs:result>"),
            "token inputs:wrapS = \"repeat\"".into(),
            "token inputs:wrapT = \"repeat\"".into(),
            "float3 outputs:rgb".into(),
        ];
        lines.extend(shader("Texture", "UsdUVTexture", texture));
    }
    lines.extend(shader("Surface", "UsdPreviewSurface", surface));
    lines
}

fn block(opening: String, lines: Vec<String>) -> Vec<String> {
    let inner = lines.into_iter().map(|line| format!("    {line}"));
    [opening, "{".into()].into_iter().chain(inner).chain(["}".into()]).collect()
}

/// As a string of USD.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"")
    )
}
