/** Draws one layer now, and resolves when the GPU has finished. */
export async function drawLayer(deck, layer) {
  deck.setProps({layers: [layer]});
  deck.layerManager.updateLayers();
  deck.redraw('changed');
  const fence = deck.device.createFence();
  deck.device.gl.flush();
  await fence.signaled;
  fence.destroy();
}
