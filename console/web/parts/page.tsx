import type { UseQueryResult } from "@tanstack/react-query";
import { TriangleAlert, X, type LucideIcon } from "lucide-react";
import { useEffect, useId, useRef, type ReactNode } from "react";

export function Heading({
  title,
  about,
  children,
}: {
  title: string;
  about: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="heading">
      <div>
        <h1>{title}</h1>
        <p>{about}</p>
      </div>
      {children && <div className="actions">{children}</div>}
    </div>
  );
}

export function Empty({
  Icon,
  title,
  children,
}: {
  Icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="card empty">
      <Icon />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Problem({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="notice block" role="alert">
      <TriangleAlert />
      <span>{children}</span>
    </p>
  );
}

/** Data that can no longer be refreshed stays, and is marked. */
export function Loaded<T>({
  query: { data, error },
  children,
}: {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}): ReactNode {
  return (
    <>
      {error && (
        <Problem>
          {error.message}
          {data !== undefined && " What you see may be out of date."}
        </Problem>
      )}
      {data !== undefined
        ? children(data)
        : !error && (
            <p className="loading" role="status">
              Loading…
            </p>
          )}
    </>
  );
}

export function Drawer({
  title,
  onClose,
  children,
}: {
  title: ReactNode;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => dialog.current?.showModal(), [dialog]);
  const close = (): void => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      onMouseDown={({ target }) => target === dialog.current && close()}
    >
      <div className="drawer">
        <header>
          <h2 id={id}>{title}</h2>
          <button className="icon" aria-label="Close" onClick={close}>
            <X />
          </button>
        </header>
        {children}
      </div>
    </dialog>
  );
}
