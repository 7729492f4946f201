import type { ReactNode } from 'react';

export function Section(props: { title: string; about?: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={props.title} tabIndex={-1} className="flex flex-col gap-2 outline-none">
      <div className="flex items-end gap-3">
        <div className="min-w-0 flex-1">
          <h2 className="font-semibold text-base">{props.title}</h2>
          {props.about && <p className="text-muted">{props.about}</p>}
        </div>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}

export function Rows({ empty, children }: { empty?: string | false; children: ReactNode }) {
  return (
    <ul className="divide-y rounded-lg border empty:hidden">
      {children}
      {empty && <li className="px-3 py-2.5 text-muted">{empty}</li>}
    </ul>
  );
}

export function Row({ title, detail, children }: { title: ReactNode; detail: ReactNode; children: ReactNode }) {
  return (
    <li className="flex flex-wrap items-center justify-end gap-x-2 gap-y-1 py-2 pr-2 pl-3">
      <div className="min-w-0 flex-1 basis-44 break-words">
        <div className="font-medium">{title}</div>
        <div className="text-muted text-xs">{detail}</div>
      </div>
      <div className="flex flex-wrap items-center justify-end gap-x-2 gap-y-1 empty:hidden">{children}</div>
    </li>
  );
}
