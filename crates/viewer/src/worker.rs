//! The thread of the simulation.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use tautcloth::{Dressing, Error, StepError};

use crate::session::{Order, Session, Status};

enum Message {
    Open(PathBuf),
    Order(Order),
}

/// The latest of something that one thread makes for another.
pub struct Latest<T>(Mutex<Option<T>>);

#[derive(Default)]
struct Shared {
    /// How many messages wait that a step should be given up for.
    urgent: AtomicUsize,
    status: Latest<Status>,
    /// Why a scene could not be opened.
    refusal: Latest<String>,
    /// How far the scene that is being opened is dressed, or none once that has ended.
    dressing: Latest<Option<Dressing>>,
}

pub struct Worker {
    messages: Sender<Message>,
    shared: Arc<Shared>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Latest<T> {
    pub fn put(&self, value: T) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
    }

    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Message {
    fn is_urgent(&self) -> bool {
        matches!(self, Self::Open(_) | Self::Order(Order::Pause | Order::Reset | Order::Scrub(_)))
    }
}

impl Worker {
    pub fn start(context: Context, session: Option<Session>) -> std::io::Result<Self> {
        let ((messages, inbox), shared) = (channel(), Arc::<Shared>::default());
        let theirs = Arc::clone(&shared);
        std::thread::Builder::new()
            .name("simulation".into())
            .spawn(move || work(session, &inbox, &theirs, &context))?;
        Ok(Self { messages, shared })
    }

    pub fn open(&self, path: PathBuf) {
        self.send(Message::Open(path));
    }

    pub fn order(&self, order: Order) {
        self.send(Message::Order(order));
    }

    /// If there is any that is new.
    pub fn status(&self) -> Option<Status> {
        self.shared.status.take()
    }

    pub fn refusal(&self) -> Option<String> {
        self.shared.refusal.take()
    }

    pub fn dressing(&self) -> Option<Option<Dressing>> {
        self.shared.dressing.take()
    }

    fn send(&self, message: Message) {
        self.shared.urgent.fetch_add(message.is_urgent().into(), Ordering::Relaxed);
        if self.messages.send(message).is_err() {
            self.shared.refusal.put("the simulation has crashed; start the program again".into());
        }
    }
}

/// Until the window closes. It plays no faster than real time.
fn work(
    mut session: Option<Session>,
    inbox: &Receiver<Message>,
    shared: &Shared,
    context: &Context,
) {
    let mut due = Instant::now();
    loop {
        session.iter().for_each(|session| shared.status.put(session.status()));
        context.request_repaint();
        let is_busy = session.as_ref().is_some_and(Session::wants_a_frame);
        let first = match inbox.recv_timeout(if is_busy {
            due.saturating_duration_since(Instant::now())
        } else {
            Duration::MAX
        }) {
            Err(RecvTimeoutError::Disconnected) => return,
            outcome => outcome.ok(),
        };
        for message in first.into_iter().chain(inbox.try_iter()) {
            shared.urgent.fetch_sub(message.is_urgent().into(), Ordering::Relaxed);
            match message {
                Message::Open(path) => session = open(path, shared, context).or(session),
                Message::Order(order) => session.as_mut().map_or((), |session| session.obey(order)),
            }
        }
        if let Some(session) =
            session.as_mut().filter(|it| it.wants_a_frame() && Instant::now() >= due)
        {
            due = Instant::now() + session.pace();
            session.advance(|| shared.urgent.load(Ordering::Relaxed) > 0);
        }
    }
}

/// The session of a scene, unless that is refused, or an urgent message comes while it is dressed.
fn open(path: PathBuf, shared: &Shared, context: &Context) -> Option<Session> {
    let outcome = Session::open(path, |stage| {
        shared.dressing.put(Some(stage));
        context.request_repaint();
        match shared.urgent.load(Ordering::Relaxed) {
            0 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    });
    shared.dressing.put(None);
    match &outcome {
        Ok(session) => shared.status.put(session.status()),
        Err(Error::Step(StepError::Cancelled)) => {}
        Err(error) => shared.refusal.put(error.to_string()),
    }
    outcome.ok()
}
