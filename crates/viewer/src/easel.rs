//! The thread that paints. It has its own pool, so that a picture never queues behind a factorisation.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use eframe::egui::{ColorImage, Context};
use tautcloth_render::{Drawing, Orbit};

use crate::worker::Latest;

/// A picture that has stood for this long is painted again with smooth edges.
const SETTLING: Duration = Duration::from_millis(250);

enum Job {
    Paint(Arc<Drawing>, Orbit),
    Save(Arc<Drawing>, Orbit),
}

#[derive(Default)]
struct Shared {
    picture: Latest<ColorImage>,
    /// How the last picture was saved.
    notice: Latest<String>,
}

pub struct Easel {
    jobs: Sender<Job>,
    shared: Arc<Shared>,
}

impl Easel {
    pub fn start(context: Context) -> std::io::Result<Self> {
        let ((jobs, inbox), shared) = (channel(), Arc::<Shared>::default());
        let (pool, theirs) = (
            rayon::ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?,
            Arc::clone(&shared),
        );
        std::thread::Builder::new()
            .name("easel".into())
            .spawn(move || pool.install(move || work(&inbox, &theirs, &context)))?;
        Ok(Self { jobs, shared })
    }

    pub fn paint(&self, drawing: &Arc<Drawing>, orbit: Orbit) {
        drop(self.jobs.send(Job::Paint(Arc::clone(drawing), orbit)));
    }

    pub fn save(&self, drawing: &Arc<Drawing>, orbit: Orbit) {
        drop(self.jobs.send(Job::Save(Arc::clone(drawing), orbit)));
    }

    /// If there is one that is new.
    pub fn picture(&self) -> Option<ColorImage> {
        self.shared.picture.take()
    }

    pub fn notice(&self) -> Option<String> {
        self.shared.notice.take()
    }
}

/// Until the window closes. Of the pictures that wait, only the last is painted.
fn work(inbox: &Receiver<Job>, shared: &Shared, context: &Context) {
    let mut draft = None;
    loop {
        let first = match inbox.recv_timeout(if draft.is_some() { SETTLING } else { Duration::MAX })
        {
            Err(RecvTimeoutError::Disconnected) => return,
            outcome => outcome.ok(),
        };
        let is_settled = first.is_none();
        for job in first.into_iter().chain(inbox.try_iter()) {
            match job {
                Job::Paint(drawing, orbit) => draft = Some((drawing, orbit)),
                Job::Save(drawing, orbit) => shared.notice.put(save(&drawing, &orbit)),
            }
        }
        if let Some((drawing, orbit)) = &draft {
            shared
                .picture
                .put(ColorImage::from_rgb(orbit.size(), &orbit.paint(drawing, is_settled)));
        }
        draft = draft.filter(|_| !is_settled);
        context.request_repaint();
    }
}

/// In the working folder, under a name that is free.
fn save(drawing: &Drawing, orbit: &Orbit) -> String {
    let mut names = (0..10_000).map(|number| PathBuf::from(format!("tautcloth_{number:04}.png")));
    let Some(path) = names.find(|path| !path.exists()) else {
        return "cannot save: there are 10,000 pictures here already".into();
    };
    orbit
        .save_png(drawing, &path)
        .map_or_else(|error| error.to_string(), |()| format!("Saved {}", path.display()))
}
