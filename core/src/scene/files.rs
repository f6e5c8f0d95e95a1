//! A scene's files: the one that was asked for, and those that it imports.

use std::path::{Path, PathBuf};

use super::faults::{Faults, line_of};
use super::limits::{FILE_BYTES, FILES, TOTAL_BYTES};
use super::text::{Document, Format, Items, Node, NodeId, Provenance, TokenKind, quoted, read_file};
use crate::platform::files;
use crate::suggest::{advice, closest};
use crate::{Error, ErrorKind, Result};

/// The version of the format that saves are written in, and the newest that this release reads.
pub(crate) const VERSION: u32 = 2;

/// The fields at the top of a file.
pub(crate) struct Sections<'a> {
    version: Option<Node<'a>>,
    imports: Option<Node<'a>>,
    /// In a save: the text of each prefab that the world knew.
    saved_prefabs: Option<Node<'a>>,
    pub prefabs: Option<Node<'a>>,
    pub entities: Option<Node<'a>>,
    pub resources: Option<Node<'a>>,
    pub random: Option<Node<'a>>,
    /// In a save of version 2 or later, the state that is neither a component nor a resource.
    pub state: Option<Node<'a>>,
    pub modules: Option<Node<'a>>,
}

impl<'a> Sections<'a> {
    pub fn of(document: &'a Document, faults: &Faults) -> Self {
        let known = [
            "version",
            "imports",
            "prefabs",
            "entities",
            "resources",
            "saved_prefabs",
            "random",
            "state",
            "modules",
            "$schema",
        ];
        let [version, imports, prefabs, entities, resources, saved_prefabs, random, state, modules, _] =
            fields(document.root(), "a scene", known, faults);
        Self { version, imports, saved_prefabs, prefabs, entities, resources, random, state, modules }
    }
}

/// The values of the `known` fields of `record`, which messages call `what`. Other fields are reported, and a value of
/// `None` counts as left out.
#[inline(always)]
pub(crate) fn fields<'a, const N: usize>(
    record: Node<'a>,
    what: &str,
    known: [&str; N],
    faults: &Faults,
) -> [Option<Node<'a>>; N] {
    let record = record.tagged().map_or(record, |(_, content)| content);
    if record.kind() != TokenKind::Map && !record.is_empty_record() {
        faults.report(record, ErrorKind::Invalid, || {
            let example = record.format().pick(format!("({}: …)", known[0]), format!("{{\"{}\": …}}", known[0]));
            format!("{what} has named fields, not {}; write it like `{example}`", record.describe())
        });
    }
    let mut values = [None; N];
    for key in record.keys() {
        match known.iter().position(|name| key.is(name)) {
            Some(index) => match values[index] {
                None => values[index] = Some(key.next()).filter(|value| !value.is_null()),
                Some(first) => report_repeated(key, first, faults),
            },
            None => report_unknown(key, what, &known, faults),
        }
    }
    values
}

#[cold]
pub(crate) fn report_repeated(key: Node<'_>, first: Node<'_>, faults: &Faults) {
    faults.report(key, ErrorKind::Conflict, || {
        format!("{} is also given on {}; join the two", quoted(key.name().unwrap_or_default()), line_of(first, key))
    });
}

#[cold]
fn report_unknown(key: Node<'_>, what: &str, known: &[&str], faults: &Faults) {
    let (written, candidates) = (key.name().unwrap_or_default(), known.iter().copied());
    faults.report(key, ErrorKind::Invalid, || {
        let is_component = known.contains(&"components")
            && closest(written, candidates.clone()).is_none()
            && written.starts_with(char::is_uppercase);
        let advice = if is_component {
            "a component goes inside `components`".to_owned()
        } else {
            advice(written, "fields", candidates)
        };
        format!("{what} has no field {}; {advice}", quoted(written))
    });
}

/// The elements of the field called `name`, which must be a list.
#[inline]
pub(crate) fn list<'a>(
    value: Option<Node<'a>>,
    name: &str,
    faults: &Faults,
) -> std::iter::Flatten<std::option::IntoIter<Items<'a>>> {
    if let Some(value) = value.filter(|value| value.items().is_none()) {
        faults.report(value, ErrorKind::Invalid, || {
            format!("`{name}` takes a list, not {}; put it in `[` and `]`", value.describe())
        });
    }
    value.and_then(Node::items).into_iter().flatten()
}

/// The keys of the field called `name`, which must be a map.
#[inline]
pub(crate) fn table<'a>(
    value: Node<'a>,
    name: &str,
    faults: &Faults,
) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
    if value.kind() != TokenKind::Map && value.items().is_none_or(|mut items| items.next().is_some()) {
        faults.report(value, ErrorKind::Invalid, || {
            format!("`{name}` takes names with values, not {}; write it like `{{\"Name\": …}}`", value.describe())
        });
    }
    value.keys()
}

/// `value`, which must be text.
#[inline]
pub(crate) fn text<'a>(value: Node<'a>, name: &str, faults: &Faults) -> Option<&'a str> {
    value.text().or_else(|| {
        faults.report(value, ErrorKind::Invalid, || {
            format!("`{name}` takes text, not {}; put it in quotes", value.describe())
        });
        None
    })
}

/// The prefab's name, if `node` is the key of a `prefab` field.
#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
pub(super) fn used_prefab(node: Node<'_>) -> Option<&str> {
    let is_key = node.is("prefab") && node.index + 1 < node.document.root().next().index;
    is_key.then(|| node.next().text())?
}

/// Where a document came from.
pub(crate) enum DocumentOrigin {
    /// A file, or text, whose imports start from the working directory.
    Scene(PathBuf),
    /// One entry of `saved_prefabs`.
    SavedPrefab,
    /// The prefab that a glTF file has become, and where that file is.
    #[cfg_attr(not(feature = "net"), allow(dead_code))]
    Level(Option<PathBuf>),
}

/// The documents of a scene, its own first.
#[derive(Default)]
pub(crate) struct Files {
    pub documents: Vec<Document>,
    pub origins: Vec<DocumentOrigin>,
    /// The memory that the imports take.
    bytes: usize,
    /// Where its levels came from, if it has any.
    #[cfg(any(feature = "net", feature = "physics", feature = "render"))]
    pub assets: Option<crate::asset::Assets>,
}

/// Something that a file asks to have read.
enum Request {
    Import(PathBuf),
    Saved(String),
}

impl Request {
    /// The file's size, which is known before it is read. A file over the limit for one file counts as 0, since it gets
    /// its own error.
    fn least_bytes(&self) -> u64 {
        let Self::Import(path) = self else { return 0 };
        files::plain_size(path).filter(|&bytes| bytes <= FILE_BYTES as u64).unwrap_or(0)
    }
}

impl Files {
    /// Follows the imports of `main`. It fails if a file is missing, malformed or too new, because whatever else
    /// would be reported might only follow from that.
    pub fn gather(main: Document, path: &Path, faults: &Faults) -> Result<Self> {
        let mut files =
            Self { documents: vec![main], origins: vec![DocumentOrigin::Scene(path.to_owned())], ..Self::default() };
        let mut seen: Vec<_> = files::resolve(path).into_iter().collect();
        let mut failures = Vec::new();
        let mut next = 0;
        while next < files.documents.len() {
            let blocking = Faults::default();
            let requests = files.requests(next, &mut seen, faults, &blocking);
            failures.extend(blocking.finish(&files.documents).err());
            files.check_total(requests.iter().map(Request::least_bytes).sum())?;
            for request in requests {
                failures.extend(files.read(request, next).err());
                files.check_total(0)?;
            }
            next += 1;
        }
        files.note_provenance(Provenance::Typed);
        Error::all(failures).map(|()| files)
    }

    /// Wraps documents that already include all their imports, so that no file is read.
    #[cfg(feature = "net")]
    pub fn complete(documents: Vec<Document>, origins: Vec<DocumentOrigin>) -> Self {
        let mut files = Self { documents, origins, ..Self::default() };
        files.note_provenance(Provenance::Passed);
        files
    }

    fn note_provenance(&mut self, of_scenes: Provenance) {
        for (document, origin) in self.documents.iter_mut().zip(&self.origins) {
            if let DocumentOrigin::Scene(_) = origin {
                document.provenance = match Sections::of(document, &Faults::default()) {
                    Sections { state: Some(_), .. } => Provenance::Saved,
                    Sections { saved_prefabs: Some(_), .. } => Provenance::Passed,
                    _ => of_scenes,
                };
            }
        }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.documents[id.document as usize].node(id.index)
    }

    fn requests(&self, index: usize, seen: &mut Vec<PathBuf>, faults: &Faults, blocking: &Faults) -> Vec<Request> {
        let DocumentOrigin::Scene(path) = &self.origins[index] else { return Vec::new() };
        let document = &self.documents[index];
        let sections = Sections::of(document, faults);
        if !check_version(sections.version, document.root(), faults, blocking) {
            return Vec::new();
        }
        let mut requests = Vec::new();
        for node in list(sections.imports, "imports", faults) {
            let Some(written) = text(node, "imports", faults) else { continue };
            let import = path.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"));
            match files::resolve(&import).ok().filter(|found| files::plain_size(found).is_some()) {
                Some(found) if seen.contains(&found) => {}
                Some(_) if seen.len() >= FILES => {
                    blocking.report(node, ErrorKind::Limit, || format!("too many imports; the limit is {FILES} files"));
                    break;
                }
                Some(found) => {
                    seen.push(found);
                    requests.push(Request::Import(import));
                }
                None => _ = blocking.report(node, ErrorKind::Io, || no_such_file(&import)),
            }
        }
        let saved = list(sections.saved_prefabs, "saved_prefabs", faults)
            .filter_map(|node| text(node, "saved_prefabs", faults));
        requests.into_iter().chain(saved.map(|text| Request::Saved(text.to_owned()))).collect()
    }

    fn read(&mut self, request: Request, by: usize) -> Result<()> {
        let id = self.documents.len() as u32;
        let (document, origin) = match request {
            Request::Import(path) => (
                Document::parse(id, path.display().to_string(), Format::of(&path), read_file(&path)?)?,
                DocumentOrigin::Scene(path),
            ),
            Request::Saved(text) => {
                let name = format!("{} (a saved prefab)", self.documents[by].name);
                let format = if text.starts_with('{') { Format::Json } else { Format::Ron };
                (Document::parse(id, name, format, text)?, DocumentOrigin::SavedPrefab)
            }
        };
        self.push(document, origin);
        Ok(())
    }

    pub(super) fn push(&mut self, document: Document, origin: DocumentOrigin) {
        self.bytes += document.text.len() + size_of::<Document>() + document.name.len();
        self.documents.push(document);
        self.origins.push(origin);
    }

    pub(super) fn check_total(&self, unread: u64) -> Result<()> {
        if (self.bytes + self.documents[0].text.len()) as u64 + unread <= TOTAL_BYTES as u64 {
            return Ok(());
        }
        let message = format!("larger, with its imports, than the limit of {} MiB", TOTAL_BYTES >> 20);
        Err(Error::new(ErrorKind::Limit, message).context(&self.documents[0].name))
    }
}

/// Whether this release can make sense of the file.
fn check_version(version: Option<Node<'_>>, root: Node<'_>, faults: &Faults, blocking: &Faults) -> bool {
    // The advice names version 1, because later versions add only to what saves hold.
    let field = root.format().pick("version: 1", "\"version\": 1");
    let Some(node) = version else {
        faults.report(root, ErrorKind::Missing, || format!("the scene has no `version`; start it with `{field},`"));
        return true;
    };
    match node.integer() {
        Some(version) if version > VERSION.into() => {
            blocking.report(node, ErrorKind::Invalid, || {
                format!(
                    "version {version} is newer than this program, which reads up to version {VERSION}; update the program"
                )
            });
            return false;
        }
        Some(1..) => {}
        _ => {
            _ = faults
                .report(node, ErrorKind::Invalid, || format!("{} is no version; write `{field}`", node.describe()))
        }
    }
    true
}

fn no_such_file(path: &Path) -> String {
    let neighbours = files::neighbours(path);
    let written = path.file_name().unwrap_or_default().to_string_lossy();
    let advice = match closest(&written, neighbours.iter().map(String::as_str).filter(|name| *name != written)) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "a path starts from the folder of the file that imports it".to_owned(),
    };
    format!("there is no file `{}` to import; {advice}", path.display().to_string().escape_debug())
}
