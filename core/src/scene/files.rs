//! A scene's files: the one that was asked for, and those that it imports.

use std::path::{Path, PathBuf};

use super::faults::{Faults, line_of};
use super::limits::{FILE_BYTES, FILES, TOTAL_BYTES};
use super::suggest::{advice, closest};
use super::text::{Document, Format, Items, Kind, Node, NodeId, quoted, read_file};
use crate::{Error, ErrorKind, Result};

/// The version of the format that this release writes, and the newest that it reads.
pub(crate) const VERSION: u32 = 1;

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
}

impl<'a> Sections<'a> {
    pub fn of(document: &'a Document, faults: &Faults) -> Self {
        let known = ["version", "imports", "prefabs", "entities", "resources", "saved_prefabs", "random", "$schema"];
        let [version, imports, prefabs, entities, resources, saved_prefabs, random, _] =
            fields(document.root(), "a scene", known, faults);
        Self { version, imports, saved_prefabs, prefabs, entities, resources, random }
    }
}

/// The values of the `known` fields of `record`, which is `what`. Reports any others. `None` counts as left out.
#[inline(always)]
pub(crate) fn fields<'a, const N: usize>(
    record: Node<'a>,
    what: &str,
    known: [&str; N],
    faults: &Faults,
) -> [Option<Node<'a>>; N] {
    let record = record.tagged().map_or(record, |(_, content)| content);
    if record.kind() != Kind::Map && !record.is_empty_record() {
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
    if value.kind() != Kind::Map && value.items().is_none_or(|mut items| items.next().is_some()) {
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

/// Where a document came from.
pub(crate) enum Origin {
    /// A file, or text, whose imports start from the working directory.
    Scene(PathBuf),
    /// One entry of `saved_prefabs`.
    SavedPrefab,
}

/// The documents of a scene, its own first.
pub(crate) struct Files {
    pub documents: Vec<Document>,
    pub origins: Vec<Origin>,
    /// The memory that the imports take.
    bytes: usize,
}

/// Something that a file asks to have read.
enum Request {
    Import(PathBuf),
    Saved(String),
}

impl Request {
    /// Known before it is read. A file that is too large by itself is refused as that, and adds nothing.
    fn least_bytes(&self) -> u64 {
        let Self::Import(path) = self else { return 0 };
        path.metadata().ok().map(|file| file.len()).filter(|&bytes| bytes <= FILE_BYTES as u64).unwrap_or(0)
    }
}

impl Files {
    /// Follows the imports of `main`. It fails if a file is missing, malformed or too new, because whatever else
    /// would be reported might only follow from that.
    pub fn gather(main: Document, path: &Path, faults: &Faults) -> Result<Self> {
        let mut files = Self { documents: vec![main], origins: vec![Origin::Scene(path.to_owned())], bytes: 0 };
        let mut seen: Vec<_> = path.canonicalize().into_iter().collect();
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
        Error::all(failures).map(|()| files)
    }

    /// Documents among which are all that they import.
    #[cfg(feature = "net")]
    pub fn complete(documents: Vec<Document>, origins: Vec<Origin>) -> Self {
        Self { documents, origins, bytes: 0 }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.documents[id.document as usize].node(id.index)
    }

    fn requests(&self, index: usize, seen: &mut Vec<PathBuf>, faults: &Faults, blocking: &Faults) -> Vec<Request> {
        let Origin::Scene(path) = &self.origins[index] else { return Vec::new() };
        let document = &self.documents[index];
        let sections = Sections::of(document, faults);
        if !check_version(sections.version, document.root(), faults, blocking) {
            return Vec::new();
        }
        let mut requests = Vec::new();
        for node in list(sections.imports, "imports", faults) {
            let Some(written) = text(node, "imports", faults) else { continue };
            let import = path.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"));
            match import.canonicalize().ok().filter(|found| found.is_file()) {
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
                Origin::Scene(path),
            ),
            Request::Saved(text) => {
                let name = format!("{} (a saved prefab)", self.documents[by].name);
                let format = if text.starts_with('{') { Format::Json } else { Format::Ron };
                (Document::parse(id, name, format, text)?, Origin::SavedPrefab)
            }
        };
        self.bytes += document.text.len() + size_of::<Document>() + document.name.len();
        self.documents.push(document);
        self.origins.push(origin);
        Ok(())
    }

    fn check_total(&self, unread: u64) -> Result<()> {
        if (self.bytes + self.documents[0].text.len()) as u64 + unread <= TOTAL_BYTES as u64 {
            return Ok(());
        }
        let message = format!("larger, with its imports, than the limit of {} MiB", TOTAL_BYTES >> 20);
        Err(Error::new(ErrorKind::Limit, message).context(&self.documents[0].name))
    }
}

/// Whether this release can make sense of the file.
fn check_version(version: Option<Node<'_>>, root: Node<'_>, faults: &Faults, blocking: &Faults) -> bool {
    let field = root.format().pick(format!("version: {VERSION}"), format!("\"version\": {VERSION}"));
    let Some(node) = version else {
        faults.report(root, ErrorKind::Missing, || format!("the scene has no `version`; start it with `{field},`"));
        return true;
    };
    match node.integer() {
        Some(version) if version > VERSION.into() => {
            blocking.report(node, ErrorKind::Invalid, || {
                format!(
                    "version {version} is newer than this program, which reads version {VERSION}; update the program"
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
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut neighbours: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    neighbours.sort();
    let written = path.file_name().unwrap_or_default().to_string_lossy();
    let advice = match closest(&written, neighbours.iter().map(String::as_str).filter(|name| *name != written)) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "a path starts from the folder of the file that imports it".to_owned(),
    };
    format!("there is no file `{}` to import; {advice}", path.display().to_string().escape_debug())
}
