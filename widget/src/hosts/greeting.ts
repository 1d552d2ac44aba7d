// Tells a notebook's kernel that this page has the extension. Without that, the kernel uses the anywidget shell.
import type {LabKernel, Signal} from './lab-kernel.js';

/** The part of JupyterLab's ISessionContext that is used. */
export interface SessionContext {
  session: {kernel: LabKernel | null} | null;
  kernelChanged: Signal;
  connectionStatusChanged: Signal;
}

/**
 * wheredeck may not be imported yet, so the version is left in the place that IPython keeps for extensions, where
 * widget/wheredeck/jupyter/hosts.py reads it. The request has no code and no output, and any kernel may ignore it.
 */
async function greet(kernel: LabKernel, version: string): Promise<void> {
  const note = `get_ipython().meta.setdefault("wheredeck", {}).update(${JSON.stringify({[kernel.clientId]: version})})`;
  const request = {code: '', silent: true, stop_on_error: false, user_expressions: {note}};
  // A cell that fails aborts the requests that wait behind it.
  while ((await kernel.requestExecute(request).done).content.status === 'aborted');
}

export function greetKernels(context: SessionContext, version: string): void {
  const greetNow = (): void => {
    const kernel = context.session?.kernel;
    // It fails if the kernel has stopped, and the next one is greeted in its turn.
    if (kernel) greet(kernel, version).catch(() => {});
  };
  context.kernelChanged.connect(greetNow);
  // After a restart the connection is made again, to a new process.
  context.connectionStatusChanged.connect(
    () => context.session?.kernel?.connectionStatus === 'connected' && greetNow()
  );
  greetNow();
}
