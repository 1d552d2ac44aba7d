// What JupyterLab's widget manager offers beyond the common interface, for the extension and the shell alike.

export interface Signal {
  connect(slot: () => void): void;
  disconnect(slot: () => void): void;
}

/** The part of `Kernel.IKernelConnection` in @jupyterlab/services that is used. */
export interface LabKernel {
  readonly status: string;
  readonly connectionStatus: string;
  readonly clientId: string;
  readonly username: string;
  readonly supportsSubshells?: boolean;
  statusChanged: Signal;
  disposed: Signal;
  sendShellMessage(message: object): unknown;
  requestExecute(content: object): {done: Promise<{content: {status: string}}>};
}

export const kernelOf = (manager: unknown): LabKernel | undefined =>
  (manager as {kernel?: LabKernel | null} | undefined)?.kernel ?? undefined;

/**
 * JupyterLab may send a widget's messages to a subshell, where they race the cells. This sends one to the main shell,
 * to be taken in its turn. It gives false, and sends nothing, where there are no subshells.
 */
export function sendToMainShell(
  kernel: LabKernel | undefined,
  commId: string,
  content: object,
  buffers: ArrayBuffer[] = []
): boolean {
  if (!kernel?.supportsSubshells) return false;
  const header = {
    msg_id: crypto.getRandomValues(new Uint32Array(4)).join('-'),
    msg_type: 'comm_msg',
    session: kernel.clientId,
    username: kernel.username,
    date: new Date().toISOString(),
    version: '5.3'
  };
  const data = {method: 'custom', content};
  const envelope = {channel: 'shell', header, parent_header: {}, metadata: {}};
  kernel.sendShellMessage({...envelope, content: {comm_id: commId, data}, buffers});
  return true;
}

/** The manager reports a restart, but not a kernel that has died or been shut down. Returns the way to stop. */
export function whenGone(kernel: LabKernel | undefined, gone: () => void): () => void {
  const check = (): void => {
    if (['dead', 'restarting', 'autorestarting'].includes(kernel?.status ?? '')) gone();
  };
  kernel?.statusChanged?.connect(check);
  kernel?.disposed?.connect(gone);
  return () => {
    kernel?.statusChanged?.disconnect(check);
    kernel?.disposed?.disconnect(gone);
  };
}
