// Subtrees that the cases of several subjects use.

export const guarded = (w, t, body, name = 'undo') => w.cancellationScope(body, t.log(name));

export const caught = (w, t, body) =>
  w.try(body, { catch: { '*': () => t.log('catch', ({ fault }) => `catch:${fault.activity}`) } });

export const booking = (w, t, name, body = t.log(name)) =>
  w.compensable(`book ${name}`, body, { compensate: t.log(`un-${name}`), confirm: t.log(`ok-${name}`) });
