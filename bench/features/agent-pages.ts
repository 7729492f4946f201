import type { Pages } from './pages.ts';

export async function agentPages({ scene, page, load, act }: Pages) {
  await load('sessions', 'the sessions', '/sessions', { text: 'tools' });
  await scene.hub.turn(scene.chat, 'Go on.');
  await load('sessions', 'the long chat', `/sessions/${scene.chat}`, { text: 'Go on.' });
  await act('search', 'open the palette', () => page.keyboard.press('Control+k'), { selector: '[role=dialog]' });
}
