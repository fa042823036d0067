// The first script of a sandboxed frame. The editor's page hands it the site's files, and a port to answer on.

addEventListener("message", async ({ source, data: { files, config }, ports: [port] }) => {
  if (source !== parent) return;
  try {
    globalThis.GPU = config.gpu;
    const { BASE, serve, startWorker } = await import(URL.createObjectURL(files.get("playground/handed_files.js")));
    const worker = startWorker(files, "p3d/worker.js");
    const load = await serve(files);
    (await load("playground/frame.js")).start({ ...config.python, base: BASE }, worker, port);
  } catch (error) {
    port.postMessage({ failed: error.message });
  }
});
