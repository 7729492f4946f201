import './theme.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import BoardView from './board/index.tsx';
import ChatView from './chat/index.tsx';
import { call, queryClient, token } from './data/api.ts';
import { board, connect } from './data/live.ts';
import { useStore } from './data/store.ts';
import { Toasts } from './ui/toast.tsx';

const code = new URLSearchParams(location.hash.slice(1)).get('signin');
if (code) token.set((await call('auth.redeem', { code })).token);
connect(token.get() ?? '');

function App() {
  const id = /^\/sessions\/(.+)/.exec(location.pathname)?.[1];
  const ready = useStore(board, Boolean);
  return ready && <main className="@container h-full bg-surface">{id ? <ChatView id={id} /> : <BoardView />}</main>;
}

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
    <Toasts />
  </QueryClientProvider>,
);
