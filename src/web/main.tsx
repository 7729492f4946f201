import './theme.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from './data/api.ts';
import { App } from './shell/app.tsx';
import { applyTheme } from './shell/appearance.ts';
import { followHistory } from './shell/history.ts';
import { signIn } from './shell/sign-in.ts';
import { Toasts } from './ui/toast.tsx';

applyTheme();
followHistory();
void signIn().then(() =>
  createRoot(document.getElementById('root') as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <App />
      <Toasts />
    </QueryClientProvider>,
  ),
);
